package io.rowgate.mysql;

import io.rowgate.cache.Invalidator;
import io.rowgate.cache.RowCache;
import io.rowgate.codecs.RowgateException;
import io.rowgate.config.DatasourceConfig;
import io.rowgate.datasource.Attachment;
import io.rowgate.datasource.Backend;
import io.rowgate.datasource.Datasource;
import io.rowgate.datasource.Restarts;
import io.rowgate.metrics.NanoClock;
import io.rowgate.mysql.catalog.CatalogWatcher;
import io.rowgate.mysql.connection.MySqlConnections;
import io.rowgate.mysql.connection.MySqlSettings;
import io.rowgate.mysql.dialect.MySqlCommitter;
import io.rowgate.mysql.dialect.MySqlDialect;
import io.rowgate.mysql.dialect.ServerTime;
import io.rowgate.mysql.failover.DemotionGuard;
import io.rowgate.mysql.failover.MySqlServer;
import io.rowgate.mysql.failover.ProvenServer;
import io.rowgate.mysql.failover.ServerGate;
import io.rowgate.mysql.failover.ServerTracker;
import io.rowgate.schema.Schema;
import io.rowgate.sql.session.ConnectionPool;
import io.rowgate.sql.session.Dialect;
import io.rowgate.sql.write.Committer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.jdbcclient.JDBCPool;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL or MariaDB database. Requests use one pool. The schema and readiness probes use a small
 * one of their own, so that they go on while every request is stuck. Both follow the {@link
 * ServerTracker} from server to server.
 */
public final class MySqlBackend implements Backend {

  private static final int CONTROL_CONNECTIONS = 3;
  private static final Duration CONTROL_TIMEOUT = Duration.ofSeconds(10);

  private final Vertx vertx;
  private final MySqlSettings settings;
  private final ServerGate gate;
  private final String probesName;
  private final ServerTracker tracker;
  private final ConnectionPool control;
  private final ConnectionPool requests;
  private final Dialect dialect;
  private final Committer committer;
  private final ServerTime serverTime = new ServerTime();
  private final CatalogWatcher watcher;
  private volatile MySqlServer server;
  private volatile @Nullable Invalidator invalidator;
  private @Nullable Pool probes;

  MySqlBackend(Vertx vertx, MySqlSettings settings, DatasourceConfig config, Duration timeout)
      throws SQLException {
    this.vertx = vertx;
    this.settings = settings;
    // Vert.x registers a pool's meters by its name.
    probesName = "rowgate-probes-" + config.name();
    gate = new ServerGate(!config.readOnly(), settings.hosts().size() > 1, timeout);
    tracker = new ServerTracker(settings, config, gate);
    ProvenServer first = tracker.start();
    MySqlSettings host = settings.at(first.endpoint());
    server = first.description();
    dialect = server.isMariaDb() ? MySqlDialect.MARIADB : MySqlDialect.MYSQL;
    control =
        new ConnectionPool(
            MySqlDialect.MYSQL,
            CONTROL_CONNECTIONS,
            CONTROL_TIMEOUT,
            MySqlConnections.factory(host, true),
            gate.forControl(),
            NanoClock.SYSTEM);
    requests =
        new ConnectionPool(
            dialect,
            config.poolSize(),
            timeout,
            MySqlConnections.factory(host, !server.logsStatements()),
            gate.forRequests(serverTime::refresh),
            NanoClock.SYSTEM);
    committer = new DemotionGuard(new MySqlCommitter(), gate);
    watcher = new CatalogWatcher(config, control, serverTime);
    tracker.setPools(this::moveTo);
    Restarts.startThread("rowgate-tracker-" + config.name(), tracker);
  }

  public static MySqlBackend of(Datasource datasource) {
    return (MySqlBackend) datasource.backend();
  }

  /** Which server it is on, for the feed to follow. */
  public ServerGate gate() {
    return gate;
  }

  private void moveTo(ProvenServer next, Executor mayBlock) throws SQLException {
    MySqlSettings host = settings.at(next.endpoint());
    server = next.description();
    requests.reopen(MySqlConnections.factory(host, !server.logsStatements()), mayBlock);
    control.reopen(MySqlConnections.factory(host, true), mayBlock);
    synchronized (this) {
      if (probes != null) {
        probes.close();
      }
      probes = null;
    }
    Invalidator cache = invalidator;
    if (cache != null) {
      cache.flushAll("server");
    }
  }

  /** For work that an event loop starts and that is not per row. */
  private synchronized Pool probes() {
    if (probes == null) {
      // A connection soon goes back to Agroal, which is what finds and replaces a dead one.
      PoolOptions options =
          new PoolOptions()
              .setName(probesName)
              .setMaxSize(1)
              .setMaxWaitQueueSize(64)
              .setMaxLifetime(1)
              .setMaxLifetimeUnit(TimeUnit.SECONDS);
      probes = JDBCPool.pool(vertx, control.dataSource(), options);
    }
    return probes;
  }

  @Override
  public Dialect dialect() {
    return dialect;
  }

  @Override
  public ConnectionPool readPool() {
    return requests;
  }

  @Override
  public ConnectionPool writePool() {
    return requests;
  }

  @Override
  public Committer committer() {
    return committer;
  }

  @Override
  public boolean isInProcess() {
    return false;
  }

  @Override
  public String identity() {
    return server.identity() + " " + settings.database();
  }

  @Override
  public Attachment attachment() {
    return gate;
  }

  @Override
  public Schema introspect() throws SQLException {
    return watcher.introspect();
  }

  public CatalogWatcher watcher() {
    return watcher;
  }

  @Override
  public void watch(Datasource datasource) {
    invalidator = datasource.invalidator();
    gate.onChange(() -> gateCache(datasource.cache()));
    gateCache(datasource.cache());
    if (datasource.config().soleWriter()) {
      datasource.cache().freshness().assumeSoleWriter();
    }
    watcher.start(datasource);
  }

  @Override
  public Future<?> ping() {
    ProvenServer asked = gate.server();
    RowgateException refusal = gate.refusalOfWrites();
    if (asked == null || refusal != null) {
      return Future.failedFuture(refusal == null ? gate.unavailable() : refusal);
    }
    return probes()
        .query(asked.proof())
        .execute()
        .map(
            rows -> {
              // Behind a balancer this connection may be on another server, which tells nothing.
              Row row = rows.iterator().next();
              if (row.getLong(0) == 1 && !gate.confirms(asked, true, row.getLong(1) == 1)) {
                throw gate.unavailable();
              }
              return row;
            });
  }

  @Override
  public void close() {
    tracker.close();
    watcher.close();
    requests.close();
    control.close();
  }

  /** Listeners run on several threads, and the last must see the latest state. */
  private synchronized void gateCache(RowCache rows) {
    rows.freshness().setSuspended(!gate.allowsCache());
  }
}
