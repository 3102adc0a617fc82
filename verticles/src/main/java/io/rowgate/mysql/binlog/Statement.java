package io.rowgate.mysql.binlog;

import java.util.Set;

/**
 * What a logged statement means to the feed.
 *
 * @param subject a savepoint's name or an XA transaction's id
 * @param tables those that it is aimed at, as far as they {@linkplain TableNames#ifRelevant matter}
 */
record Statement(Kind kind, String subject, Set<String> tables) {
  enum Kind {
    BEGIN,
    COMMIT,
    ROLLBACK,
    SAVEPOINT,
    ROLLBACK_TO,
    XA_END,
    XA_COMMIT,
    XA_ROLLBACK,
    HARMLESS,
    /** Changes no row, but may change what the catalogue shows: grants, indexes, triggers. */
    CATALOGUE,
    /** Changes the rows of its tables. */
    REWRITES,
    /** Changes the rows and the columns of its tables. */
    RESHAPES,
    /** May change the rows of any table, through views, triggers and functions. */
    WRITES_ANY,
    /** May do anything. */
    UNKNOWN;

    Statement alone() {
      return about("");
    }

    Statement about(String subject) {
      return new Statement(this, subject, Set.of());
    }
  }
}
