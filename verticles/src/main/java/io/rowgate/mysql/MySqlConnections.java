package io.rowgate.mysql;

import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.rowgate.sql.ConnectionPool;
import io.rowgate.sql.Dialect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How Rowgate's connections to a MySQL or MariaDB server are set up. */
public final class MySqlConnections {
  private static final int LOCK_WAIT_SECONDS = 3;

  /** Past the lock waits, and past a semi-synchronous commit that waits out its default 10 s. */
  private static final int SOCKET_TIMEOUT_MILLIS = 15_000;

  /** The server's modes that decide which values are valid. The others change how SQL is read. */
  private static final String KEPT_MODES =
      Stream.of(
              "NO_ZERO_DATE",
              "NO_ZERO_IN_DATE",
              "ALLOW_INVALID_DATES",
              "TIME_TRUNCATE_FRACTIONAL",
              "TIME_ROUND_FRACTIONAL")
          .map(mode -> "IF(FIND_IN_SET('" + mode + "',@@sql_mode),'" + mode + "',NULL)")
          .collect(Collectors.joining(","));

  private static final String SESSION_SETUP =
      "SET SESSION sql_mode=CONCAT_WS(',','STRICT_ALL_TABLES','ERROR_FOR_DIVISION_BY_ZERO',"
          + KEPT_MODES
          + "), time_zone='+00:00', autocommit=1, completion_type=0, foreign_key_checks=1"
          + ", sql_safe_updates=0, sql_auto_is_null=0, max_sort_length=8192"
          + (", innodb_lock_wait_timeout=" + LOCK_WAIT_SECONDS)
          + (", lock_wait_timeout=" + LOCK_WAIT_SECONDS);

  private static final Map<String, String> DRIVER_PROPERTIES =
      Map.ofEntries(
          // Cells are taken as the bytes that the server prints, so those must be UTF-8.
          Map.entry("characterEncoding", "UTF-8"),
          Map.entry("characterSetResults", "UTF-8"),
          Map.entry("tinyInt1isBit", "false"),
          Map.entry("yearIsDateType", "false"),
          Map.entry("connectionTimeZone", "UTC"),
          // A JDBC batch goes in one round trip.
          Map.entry("rewriteBatchedStatements", "true"),
          Map.entry("allowMultiQueries", "true"),
          Map.entry("continueBatchOnError", "false"),
          // The driver would otherwise ask the server before or after each statement.
          Map.entry("useLocalSessionState", "true"),
          Map.entry("netTimeoutForStreamingResults", "0"),
          Map.entry("jdbcCompliantTruncation", "false"),
          Map.entry("enableQueryTimeouts", "false"),
          Map.entry("enableEscapeProcessing", "false"),
          Map.entry("processEscapeCodesForPrepStmts", "false"),
          Map.entry("dontTrackOpenResources", "true"),
          Map.entry("maintainTimeStats", "false"),
          Map.entry("openTelemetry", "DISABLED"),
          Map.entry("connectTimeout", "3000"),
          Map.entry("socketTimeout", String.valueOf(SOCKET_TIMEOUT_MILLIS)));

  private MySqlConnections() {}

  /**
   * @param readCommitted false for a server that logs statements, and so refuses writes at that
   *     level
   */
  public static ConnectionPool pool(
      MySqlSettings settings,
      Dialect dialect,
      int size,
      Duration acquireTimeout,
      boolean readCommitted)
      throws SQLException {
    String isolation = readCommitted ? "READ COMMITTED" : "REPEATABLE READ";
    return new ConnectionPool(
        dialect,
        size,
        acquireTimeout,
        factory -> {
          DRIVER_PROPERTIES.forEach(factory::jdbcProperty);
          return factory
              .connectionProviderClass(NonRegisteringDriver.class)
              .jdbcUrl("jdbc:mysql://" + settings.address() + "/")
              .jdbcProperty("dbname", settings.database())
              .jdbcProperty("sslMode", sslMode(settings.tls()))
              .principal(new NamePrincipal(settings.user()))
              .credential(new SimplePassword(settings.password().value()))
              .initialSql(SESSION_SETUP + "; SET SESSION TRANSACTION ISOLATION LEVEL " + isolation);
        });
  }

  private static String sslMode(MySqlSettings.Tls tls) {
    return tls == MySqlSettings.Tls.VERIFY ? "VERIFY_IDENTITY" : tls.name();
  }
}
