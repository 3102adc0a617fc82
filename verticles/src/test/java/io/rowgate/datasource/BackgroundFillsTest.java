package io.rowgate.datasource;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.rowgate.cache.RowCache;
import io.rowgate.codecs.Row;
import io.rowgate.config.CacheConfig;
import io.rowgate.datasource.queue.Dispatcher;
import io.rowgate.datasource.queue.Lane;
import io.rowgate.datasource.queue.Shares;
import io.rowgate.datasource.queue.WorkQueue;
import io.rowgate.metrics.ManualClock;
import io.rowgate.metrics.Metrics;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** No worker is deployed, so no job ever finishes. */
final class BackgroundFillsTest {

  private static final int ROWS = 100;

  private final Column id =
      new Column("id", 0, ValueType.INTEGER, Set.of(Column.Trait.EXACT), new NoDetail());
  private final Key key = new Key(List.of(id), true, List.of(""));
  private final Table table = new Table("t", List.of(id), List.of(key), true, new NoDetail());
  private final Vertx vertx = Vertx.vertx();
  private final Context context = vertx.getOrCreateContext();
  private final ManualClock clock = new ManualClock();
  private final RowCache cache =
      new RowCache(
          "main",
          new CacheConfig(true, 1000, 1 << 20, 480, 60_000, 60_000, Set.of(), 60_000),
          1 << 20,
          new Metrics(new SimpleMeterRegistry(), "test"),
          clock);
  private final Shares shares =
      new Shares(Map.of(Lane.LaneKind.LOOKUP, new Lane.LaneLimits(1, 1, 0, 1, 1, false)), now -> 8);
  private final Dispatcher dispatcher =
      new Dispatcher(vertx, "main", new WorkQueue(8, shares, clock), 1, 60_000, batch -> {});
  private final BackgroundFills fills =
      new BackgroundFills("main", cache, new PlanRouter(null, dispatcher));

  @AfterEach
  void close() {
    vertx.close().await();
  }

  @Test
  void aRefreshWaitsForTheLastRefreshButNotForOtherFills() {
    cache.invalidator().reshape(new Schema(List.of(table), new SideEffects(List.of(), List.of())));
    for (long n = 0; n < ROWS; n++) {
      Row.Builder row = new Row.Builder();
      row.cell().integer(n);
      cache.fill(cache.ticket(), table, key, n, row.build());
    }
    clock.advanceMillis(59_000);
    fills.refresh(context);
    fills.fill(
        new TableView("main", table, true, TableView.Rights.ALL), key, List.of(-1L), this, context);
    assertThat(dispatcher.stats().submitted()).isEqualTo(1);

    hitAllAndRefresh();
    assertThat(dispatcher.stats().submitted()).isEqualTo(2);

    hitAllAndRefresh();
    assertThat(dispatcher.stats().submitted()).isEqualTo(2);
  }

  private void hitAllAndRefresh() {
    for (long n = 0; n < ROWS; n++) {
      assertThat(cache.get(table, key, n)).isNotNull();
    }
    fills.refresh(context);
  }
}
