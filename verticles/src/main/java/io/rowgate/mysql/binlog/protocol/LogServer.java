package io.rowgate.mysql.binlog.protocol;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.rowgate.codecs.Text;
import io.rowgate.config.FeedConfig;
import io.rowgate.config.Secret;
import io.rowgate.mysql.connection.MySqlSettings;
import io.rowgate.mysql.failover.GtidSet;
import io.rowgate.mysql.failover.ProvenServer;
import io.rowgate.mysql.failover.ServerGate;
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
 *
 * <p>It is pinned to the server whose log is being read. Once the datasource has left that one, all
 * fails until the tailer has found the same log on the next, so no reader mixes two logs.
 */
public final class LogServer implements Closeable {
  private static final int SYNTAX_ERROR = 1064;

  /** An address may deal its connections among several servers. */
  private static final int CONNECT_TRIES = 32;

  /** The end of the log, and the databases that the log is limited to or leaves out. */
  public record Status(BinlogOffset head, List<String> only, List<String> ignored) {}

  /** The log is not in numbered files, as with MariaDB's {@code binlog_storage_engine}. */
  public static final class OtherLogFormatException extends IOException {
    OtherLogFormatException(String file) {
      super("the binary log is in a format that Rowgate cannot read, in " + Text.quote(file));
    }
  }

  private final MySqlSettings login;
  private final @Nullable ServerGate gate;
  private volatile @Nullable ProvenServer pinned;
  private volatile @Nullable ServerConnection control;
  private volatile boolean closed;
  private volatile boolean mariadb;
  private volatile String baseName = "";
  private volatile long serverId;
  private volatile GtidSet purged = GtidSet.EMPTY;
  private boolean oldStatusSyntax;

  /** For a check of one host. */
  public LogServer(MySqlSettings settings, FeedConfig feed) {
    this(settings, feed, null);
  }

  /** Pinned to the gate's present server. */
  public LogServer(MySqlSettings settings, FeedConfig feed, @Nullable ServerGate gate) {
    this.gate = gate;
    pinned = gate == null ? null : gate.server();
    String user = feed.user();
    Secret password =
        Objects.requireNonNullElse(
            feed.password(), user == null ? settings.password() : new Secret(""));
    login = settings.as(Objects.requireNonNullElse(user, settings.user()), password);
  }

  public @Nullable ProvenServer pinned() {
    return pinned;
  }

  /** The log has been found to go on at this server. */
  public void pin(ProvenServer server) {
    if (!server.equals(pinned)) {
      disconnect();
      pinned = server;
    }
  }

  /** Whether the datasource is still on the pinned server. */
  public boolean isCurrent() {
    return isCurrent(pinned);
  }

  /** Whether its own connection shows the server as the datasource knows it. */
  public boolean isConfirmed() throws IOException {
    ProvenServer server = pinned;
    if (gate == null || server == null) {
      return false;
    }
    List<String> row = query(server.proof()).get(0);
    return gate.confirms(server, row.get(0).equals("1"), row.get(1).equals("1"));
  }

  /**
   * An id for a replica that no other will have: the server drops a replica when a second one comes
   * with its id.
   */
  public static long randomServerId() {
    return ThreadLocalRandom.current().nextLong(1L << 30, 1L << 32);
  }

  public String database() {
    return login.database();
  }

  /** Known once any query has been answered. */
  public boolean isMariadb() {
    return mariadb;
  }

  /** The name of the log's files without their number; empty before the first status. */
  public String baseName() {
    return baseName;
  }

  public String describe(BinlogOffset place) {
    return fileName(place) + ":" + place.offset();
  }

  public synchronized List<List<String>> query(String sql) throws IOException {
    requireCurrent(pinned);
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
  public Map<String, String> show(String what, String... names) throws IOException {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    query("SHOW GLOBAL " + what + " WHERE Variable_name IN ('" + String.join("','", names) + "')")
        .forEach(row -> values.put(row.get(0), row.get(1)));
    return values;
  }

  public synchronized Status status() throws IOException {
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
    if (!row.get(0).matches(".+\\.\\d{1,18}")) {
      throw new OtherLogFormatException(row.get(0));
    }
    baseName = row.get(0).substring(0, row.get(0).lastIndexOf('.'));
    return new Status(
        BinlogOffset.of(row.get(0), Long.parseLong(row.get(1))),
        names(row.get(2)),
        names(row.get(3)));
  }

  public BinlogOffset head() throws IOException {
    return status().head();
  }

  /** The numbers of the log's files, in order. */
  public List<Long> files() throws IOException {
    return query("SHOW BINARY LOGS").stream()
        .map(row -> BinlogOffset.of(row.get(0), 0).file())
        .toList();
  }

  public boolean isWritable() throws IOException {
    ProvenServer server = pinned;
    return server == null || query(server.proof()).get(0).get(1).equals("1");
  }

  /** Reads {@link #serverId} and {@link #purged}, and says whether transactions get GTIDs. */
  public boolean readGtidSettings() throws IOException {
    serverId = serverId != 0 ? serverId : Long.parseLong(query("SELECT @@server_id").get(0).get(0));
    if (mariadb) {
      return true;
    }
    List<String> row = query("SELECT @@global.gtid_mode, @@global.gtid_purged").get(0);
    GtidSet now = GtidSet.parse(row.get(1));
    purged = now.equals(purged) ? purged : now;
    return row.get(0).equals("ON");
  }

  /** As it was when this history began. */
  public long serverId() {
    return serverId;
  }

  /** MySQL's transactions that are in no file: those of purged files, and those of a dump. */
  public GtidSet purged() {
    return purged;
  }

  public GtidSet executed() throws IOException {
    return gtids(mariadb ? "gtid_binlog_state" : "gtid_executed");
  }

  public GtidSet gtids(String variable) throws IOException {
    return GtidSet.parse(query("SELECT @@global." + variable).get(0).get(0));
  }

  /** A new session, which the caller closes. */
  public ServerConnection connect() throws IOException {
    return connect(pinned);
  }

  /** As {@link #connect()}, to a server that need not be the pinned one. */
  public ServerConnection connect(@Nullable ProvenServer server) throws IOException {
    for (int tries = 0; tries < CONNECT_TRIES; tries++) {
      requireCurrent(server);
      ServerConnection opened =
          new ServerConnection(server == null ? login : login.at(server.endpoint()));
      mariadb = opened.isMariadb();
      try {
        if (server == null || opened.query(server.proof()).get(0).get(0).equals("1")) {
          return opened;
        }
      } catch (IOException | RuntimeException e) {
        opened.close();
        throw e;
      }
      opened.close();
    }
    throw new IOException("The address leads to another server");
  }

  private boolean isCurrent(@Nullable ProvenServer server) {
    return gate == null || (server != null && server.equals(gate.server()));
  }

  private void requireCurrent(@Nullable ProvenServer server) throws IOException {
    if (closed || !isCurrent(server)) {
      throw new IOException(closed ? "The feed is closed" : "The datasource has lost its server");
    }
  }

  public String fileName(BinlogOffset place) {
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

  public void disconnect() {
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
