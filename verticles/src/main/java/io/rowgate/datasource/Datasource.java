package io.rowgate.datasource;

import io.rowgate.cache.Invalidator;
import io.rowgate.cache.RowCache;
import io.rowgate.config.CacheConfig;
import io.rowgate.config.DatasourceConfig;
import io.rowgate.config.RowgateConfig;
import io.rowgate.datasource.queue.QueueStats;
import io.rowgate.metrics.BusyTime;
import io.rowgate.metrics.Metrics;
import io.rowgate.metrics.NanoClock;
import io.rowgate.schema.Schema;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.sql.SQLException;
import java.util.function.Supplier;

/**
 * One database behind the gateway: it puts the parts together and hands them out. It shares no
 * thread or connection with another, so a stuck one delays only its own requests.
 */
public final class Datasource {
  private final DatasourceConfig config;
  private final CacheConfig cacheConfig;
  private final Backend backend;
  private final NanoClock clock;
  private final RowCache cache;

  private final LiveSchema liveSchema;
  private final CommitListeners listeners;
  private final DatabaseWorkers workers;
  private final PlanRouter router;
  private final BackgroundFills fills;
  private final CacheFront front;
  private final ExpiredKeys expiredKeys;

  /** Reads the schema, which blocks. */
  Datasource(
      Vertx vertx,
      DatasourceConfig config,
      RowgateConfig all,
      Backend backend,
      Metrics metrics,
      NanoClock clock)
      throws SQLException {
    this.config = config;
    this.backend = backend;
    this.clock = clock;
    cacheConfig = all.cache();
    cache = new RowCache(name(), cacheConfig, all.cacheBytesInForce(), metrics, clock);

    liveSchema = new LiveSchema(config, cache.invalidator(), backend::introspect);
    listeners = new CommitListeners(name(), cache.invalidator());
    workers = new DatabaseWorkers(vertx, this, all.server(), metrics);
    router = new PlanRouter(backend, workers.dispatcher());
    expiredKeys = new ExpiredKeys(name(), liveSchema, backend);
    fills = new BackgroundFills(name(), cache, router);
    front = new CacheFront(cache, router, fills, backend.dialect(), clock());
  }

  public String name() {
    return config.name();
  }

  public DatasourceConfig config() {
    return config;
  }

  public CacheConfig cacheConfig() {
    return cacheConfig;
  }

  public Backend backend() {
    return backend;
  }

  /** The time of its queue, and of its cache's proof of freshness. */
  public NanoClock clock() {
    return clock;
  }

  /** To read it, or to prove it fresh. Changes go to the {@link #invalidator}. */
  public RowCache cache() {
    return cache;
  }

  /** Where every change to the database is reported. */
  public Invalidator invalidator() {
    return cache.invalidator();
  }

  public LiveSchema liveSchema() {
    return liveSchema;
  }

  public Schema schema() {
    return liveSchema.current();
  }

  public CommitListeners listeners() {
    return listeners;
  }

  public CacheFront front() {
    return front;
  }

  public PlanRouter router() {
    return router;
  }

  public int connectionLimit() {
    return workers.connectionLimit();
  }

  Future<?> start(int threads, Supplier<Future<?>> drained) {
    return workers
        .deploy(threads, drained)
        .onSuccess(
            deployed -> {
              backend.watch(this);
              if (config.idempotencyTable() != null && !config.readOnly()) {
                expiredKeys.start();
              }
            });
  }

  void close() {
    expiredKeys.close();
    backend.close();
  }

  /** Enforces the deadlines, and refreshes ageing rows; called every few tens of milliseconds. */
  void sweep(Context context) {
    workers.sweep();
    cache.freshness().watermark().sweep(clock.nanos());
    fills.refresh(context);
  }

  BusyTime busyTime() {
    return workers.busyTime();
  }

  QueueStats queueStats() {
    return workers.dispatcher().stats();
  }
}
