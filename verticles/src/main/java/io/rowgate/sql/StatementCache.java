package io.rowgate.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** The prepared statements of one connection; the least recently used are closed first. */
final class StatementCache {
  private static final int MAX_STATEMENTS = 256;
  private static final int MAX_TEXT = 256 * 1024;

  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new LinkedHashMap<>(64, 0.75f, true);
  private int textLength;

  StatementCache(Connection connection) {
    this.connection = connection;
  }

  PreparedStatement prepare(String sql, boolean generatesKeys) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement =
          generatesKeys
              ? connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS)
              : connection.prepareStatement(sql);
      while (statements.size() >= MAX_STATEMENTS || textLength > MAX_TEXT) {
        Iterator<String> oldest = statements.keySet().iterator();
        discard(oldest.next());
      }
      statements.put(sql, statement);
      textLength += sql.length();
    }
    return statement;
  }

  /** A driver may leave a statement unusable after it has failed. */
  void discard(String sql) {
    PreparedStatement statement = statements.remove(sql);
    if (statement != null) {
      textLength -= sql.length();
      try {
        statement.close();
      } catch (SQLException alreadyReported) {
        // Closing repeats the statement's last failure.
      }
    }
  }
}
