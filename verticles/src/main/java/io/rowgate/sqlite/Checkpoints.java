package io.rowgate.sqlite;

import io.rowgate.sql.ConnectionPool;
import io.rowgate.sql.Session;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * Copies the write-ahead log back to the database while writes go on. SQLite would do it in the
 * commit that fills the log, and hold up every write for that time.
 */
final class Checkpoints {
  /** In a long log, a page that is written often is copied less often. */
  private static final int LOG_BYTES = 64 << 20;

  private final ConnectionPool writer;
  private final ConnectionPool readers;
  private final long logPages;

  Checkpoints(ConnectionPool writer, ConnectionPool readers) throws SQLException {
    this.writer = writer;
    this.readers = readers;
    logPages = LOG_BYTES / writer.with(Pragma.PAGE_SIZE::read);
    // SQLite steps in if the writes outrun these checkpoints.
    writer.with(
        session -> session.query("PRAGMA wal_autocheckpoint=" + 2 * logPages, ResultSet::next));
  }

  /** Whether one was due. */
  boolean makeIfDue() throws SQLException {
    // The log starts over only once all of it is copied, so writes wait for the last few pages.
    return readers.with(session -> isDue(session) && copy(session))
        && writer.with(Checkpoints::copy);
  }

  private boolean isDue(Session session) throws SQLException {
    return session.query(
        "PRAGMA wal_checkpoint(NOOP)",
        log -> log.next() && log.getLong(2) >= logPages && log.getLong(3) < log.getLong(2));
  }

  private static boolean copy(Session session) throws SQLException {
    return session.query("PRAGMA wal_checkpoint(PASSIVE)", ResultSet::next);
  }
}
