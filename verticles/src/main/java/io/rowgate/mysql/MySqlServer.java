package io.rowgate.mysql;

import io.rowgate.sql.CatalogQuery;
import io.rowgate.sql.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a server says about itself.
 *
 * @param identity the same by whichever address the server is reached
 */
public record MySqlServer(String version, String identity, boolean logsStatements) {
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)");

  static MySqlServer read(Session session) throws SQLException {
    Map<String, String> variables = new HashMap<>();
    CatalogQuery.lines(
            session,
            "SHOW VARIABLES WHERE Variable_name IN"
                + " ('version','server_uuid','hostname','port','datadir','log_bin','binlog_format')")
        .forEach(line -> variables.put(line.text(0), line.text(1)));
    String location =
        Stream.of("hostname", "port", "datadir").map(variables::get).toList().toString();
    return new MySqlServer(
        variables.getOrDefault("version", ""),
        variables.getOrDefault("server_uuid", location),
        "ON".equals(variables.get("log_bin"))
            && "STATEMENT".equals(variables.get("binlog_format")));
  }

  public boolean isMariaDb() {
    return version.contains("MariaDB");
  }

  /** Rowgate needs SKIP LOCKED. */
  boolean isSupported() {
    Matcher number = VERSION.matcher(version);
    return number.lookingAt()
        && 100 * Integer.parseInt(number.group(1)) + Integer.parseInt(number.group(2))
            >= (isMariaDb() ? 1006 : 800);
  }
}
