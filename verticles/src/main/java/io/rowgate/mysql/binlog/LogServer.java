package io.rowgate.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.rowgate.config.FeedConfig;
import io.rowgate.config.Secret;
import io.rowgate.mysql.MySqlSettings;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The server as the feed's user sees it. Any thread may ask; the questions take turns on one
 * connection, which is opened again when it has failed.
 */
final class LogServer implements Closeable {
  private static final int SYNTAX_ERROR = 1064;

  /** The end of the log, and the databases that the log is limited to or leaves out. */
  record Status(Place head, List<String> only, List<String> ignored) {}

  private final MySqlSettings login;
  private volatile @Nullable ServerConnection control;
  private volatile boolean closed;
  private volatile boolean mariadb;
  private volatile String baseName = "";
  private boolean oldStatusSyntax;

  LogServer(MySqlSettings settings, FeedConfig feed) {
    String user = feed.user();
    Secret password =
        Objects.requireNonNullElse(
            feed.password(), user == null ? settings.password() : new Secret(""));
    login =
        new MySqlSettings(
            settings.host(),
            settings.port(),
            Objects.requireNonNullElse(user, settings.user()),
            password,
            settings.database(),
            settings.tls());
  }

  /**
   * An id for a replica that no other will have: the server drops a replica when a second one comes
   * with its id.
   */
  static long randomServerId() {
    return ThreadLocalRandom.current().nextLong(1L << 30, 1L << 32);
  }

  String database() {
    return login.database();
  }

  /** Known once any query has been answered. */
  boolean isMariadb() {
    return mariadb;
  }

  /** The name of the log's files without their number; empty before the first status. */
  String baseName() {
    return baseName;
  }

  String describe(Place place) {
    return fileName(place) + ":" + place.offset();
  }

  synchronized List<List<String>> query(String sql) throws IOException {
    boolean wasOpen = control != null;
    try {
      return connection().query(sql);
    } catch (IOException e) {
      if (!(e instanceof ServerException)) {
        disconnect();
        if (wasOpen && !(e instanceof SocketTimeoutException)) {
          return query(sql);
        }
      }
      throw e;
    }
  }

  /** The named GLOBAL VARIABLES or GLOBAL STATUS that this server has. */
  Map<String, String> show(String what, String... names) throws IOException {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    query("SHOW GLOBAL " + what + " WHERE Variable_name IN ('" + String.join("','", names) + "')")
        .forEach(row -> values.put(row.get(0), row.get(1)));
    return values;
  }

  synchronized Status status() throws IOException {
    List<List<String>> rows;
    try {
      rows = queryStatus();
    } catch (ServerException e) {
      if (e.getErrorCode() != SYNTAX_ERROR) {
        throw e;
      }
      oldStatusSyntax = !oldStatusSyntax;
      rows = queryStatus();
    }
    if (rows.isEmpty()) {
      throw new IOException("The server has no binary log");
    }
    List<String> row = rows.get(0);
    baseName = row.get(0).substring(0, row.get(0).lastIndexOf('.'));
    return new Status(
        Place.of(row.get(0), Long.parseLong(row.get(1))), names(row.get(2)), names(row.get(3)));
  }

  Place head() throws IOException {
    return status().head();
  }

  /** A new session, which the caller closes. */
  ServerConnection connect() throws IOException {
    if (closed) {
      throw new IOException("The feed is closed");
    }
    ServerConnection opened = new ServerConnection(login);
    mariadb = opened.isMariadb();
    return opened;
  }

  String fileName(Place place) {
    return String.format(Locale.ROOT, "%s.%06d", baseName, place.file());
  }

  @Override
  public void close() {
    closed = true;
    disconnect();
  }

  private List<List<String>> queryStatus() throws IOException {
    return query(oldStatusSyntax ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS");
  }

  private ServerConnection connection() throws IOException {
    ServerConnection open = control;
    if (open == null) {
      open = connect();
      control = open;
    }
    return open;
  }

  void disconnect() {
    ServerConnection open = control;
    control = null;
    if (open != null) {
      open.close();
    }
  }

  private static List<String> names(String list) {
    return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
  }
}
