package io.rowgate.mysql.failover;

import io.rowgate.config.Endpoint;
import io.rowgate.mysql.connection.MySqlConnections;
import io.rowgate.mysql.connection.MySqlSettings;
import io.rowgate.mysql.dialect.MySqlErrors;
import io.rowgate.sql.session.CatalogQuery;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A connection outside the pools, which asks a server about itself. For one thread at a time. */
public final class ServerProbe implements AutoCloseable {
  /**
   * @param tokens those of the tokens asked for that name this server
   * @param defect why its rows cannot be trusted; null if they can
   * @param askedAt by {@link System#nanoTime}; answers on two connections may overtake each other
   */
  public record Health(
      boolean writable, Set<String> tokens, @Nullable String defect, long askedAt) {}

  private final Connection connection;
  private final Endpoint endpoint;
  private @Nullable MySqlServer server;

  public ServerProbe(MySqlSettings settings, Endpoint endpoint) throws SQLException {
    this.endpoint = endpoint;
    connection = MySqlConnections.connect(settings.at(endpoint));
  }

  Endpoint endpoint() {
    return endpoint;
  }

  public MySqlServer server() throws SQLException {
    if (server == null) {
      server = MySqlServer.read(connection);
    }
    return server;
  }

  /** Whether it is on that server, which then need not be described again. */
  boolean isOn(ProvenServer known) throws SQLException {
    boolean same = isTrue("SELECT " + ServerTokens.test(known.token(), known.description()));
    server = same ? known.description() : server;
    return same;
  }

  public Health health(List<String> tokens) throws SQLException {
    StringJoiner query = new StringJoiner(", ", "SELECT ", "").add(server().writableTest());
    for (String token : tokens) {
      query.add(ServerTokens.test(token, server()));
    }
    long askedAt = System.nanoTime();
    List<String> row = rows(query.toString()).get(0);
    Set<String> found = new HashSet<>();
    for (int i = 0; i < tokens.size(); i++) {
      if (row.get(i + 1).equals("1")) {
        found.add(tokens.get(i));
      }
    }
    return new Health(row.get(0).equals("1"), found, defect(), askedAt);
  }

  /** Gives a token that holds for as long as this connection does. */
  String mark(String database) throws SQLException {
    String lock = ServerTokens.newLock(database);
    return isTrue("SELECT GET_LOCK('" + lock + "', 0)")
        ? lock
        : rows(ServerTokens.identityQuery(database, server())).get(0).get(0);
  }

  /** False also if the user may not ask. */
  public boolean isReplicating() throws SQLException {
    return server().isMariaDb()
        ? !rows("SHOW GLOBAL STATUS LIKE 'Slaves_running'").get(0).get(1).equals("0")
        : rowsIfAllowed("SHOW REPLICA STATUS").stream().anyMatch(row -> row.contains("Yes"));
  }

  GtidSet executed() throws SQLException {
    return GtidSet.parse(rows(server().executedQuery()).get(0).get(0));
  }

  /** Says goodbye, without which the server would log an aborted connection. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException alreadyGone) {
      // Nothing is left to lose.
    }
  }

  /** Ends it at once, from any thread. */
  void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyGone) {
      // Nothing is left to lose.
    }
  }

  private @Nullable String defect() throws SQLException {
    if (!server().isSupported()) {
      return "is version " + server().version() + "; Rowgate needs MySQL 8.0 or MariaDB 10.6";
    }
    String state =
        "SHOW GLOBAL STATUS WHERE Variable_name IN ('wsrep_ready', 'wsrep_cluster_status')";
    return server().galera()
            && !rows(state).stream().allMatch(row -> row.get(1).matches("(?i)ON|Primary"))
        ? "is a Galera node that has no quorum, or is not in step with its cluster"
        : null;
  }

  private boolean isTrue(String query) throws SQLException {
    return rowsIfAllowed(query).equals(List.of(List.of("1")));
  }

  private List<List<String>> rowsIfAllowed(String query) throws SQLException {
    try {
      return rows(query);
    } catch (SQLException e) {
      if (MySqlErrors.losesConnection(e)) {
        throw e;
      }
      return List.of();
    }
  }

  private List<List<String>> rows(String query) throws SQLException {
    return rows(connection, query);
  }

  /** A small result as text; NULL is empty. */
  static List<List<String>> rows(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      return CatalogQuery.linesOf(result).stream().map(CatalogQuery.Line::cells).toList();
    }
  }
}
