package io.rowgate.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.rowgate.cache.RefreshAhead.Index;
import io.rowgate.codecs.Row;
import io.rowgate.config.CacheConfig;
import io.rowgate.metrics.ManualClock;
import io.rowgate.metrics.Metrics;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.RowName;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RowCacheTest {

  private final Table table = accounts();
  private final Key id = table.keys().get(0);
  private final Key handle = table.keys().get(1);
  private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
  private final Metrics metrics = new Metrics(registry, "test");
  private final ManualClock clock = new ManualClock();
  private final RowCache cache = cache(10);
  private final Invalidator invalidator = cache.invalidator();

  @Test
  void evictingARowEndsEveryNameForIt() {
    cache.fill(cache.ticket(), table, handle, "ANN", row(1, "ann"));
    assertThat(cache.get(table, handle, "ANN")).isEqualTo(row(1, "ann"));
    assertThat(cache.get(table, id, 1L)).isEqualTo(row(1, "ann"));

    invalidator.evict(table, 1L);
    cache.fill(cache.ticket(), table, id, 1L, row(1, "anna"));

    assertThat(cache.get(table, id, 1L)).isEqualTo(row(1, "anna"));
    assertThat(cache.get(table, handle, "ANN")).isNull();
  }

  @Test
  void aLoggedUpdateEvictsItsRowOnceAndBarsTheFillThatItOvertook() {
    long overtaken = cache.ticket();
    cache.fill(overtaken, table, id, 1L, row(1, "ann"));

    invalidator.evictChanged(table, row(1, "ann"), row(1, "anna"));
    cache.fill(overtaken, table, id, 1L, row(1, "ann"));

    assertThat(cache.get(table, id, 1L)).isNull();
    assertThat(registry.get("test_cache_invalidations_total").functionCounter().count())
        .isEqualTo(1);
  }

  @Test
  void aLoggedChangeEvictsWhoeverWasCachedUnderTheKeysThatItShows() {
    assertThat(cache.get(table, handle, "bob")).isNull();
    List<String> handles = List.of("ann", "bob", "cy", "di", "ed");
    for (int i = 0; i < handles.size(); i++) {
      cache.fill(cache.ticket(), table, handle, handles.get(i), row(i, handles.get(i)));
    }

    invalidator.evictChanged(table, row(7, "bob"), row(0, "cy"));
    invalidator.evictChanged(table, null, row(3, "new"));

    assertThat(List.of(0L, 1L, 2L, 3L, 4L))
        .filteredOn(key -> cache.get(table, id, key) != null)
        .containsExactly(4L);
  }

  @Test
  void theFlushesOfAFailoverAndOfAReplacedFileAreShownBeforeTheFirst() {
    for (String reason : List.of("server", "file_replaced")) {
      assertThat(
              registry
                  .get("test_cache_flush_total")
                  .tag("reason", reason)
                  .functionCounter()
                  .count())
          .isZero();
    }
  }

  @Test
  void aSecondNameKeepsTheFirst() {
    cache.fill(cache.ticket(), table, handle, "ANN", row(1, "ann"));
    cache.fill(cache.ticket(), table, handle, "Ann", row(1, "ann"));

    assertThat(cache.get(table, handle, "ANN")).isNotNull();
    assertThat(cache.get(table, handle, "Ann")).isNotNull();
  }

  @Test
  void aReadThatBeganBeforeAnEvictionFillsNothing() {
    long ticket = cache.ticket();
    invalidator.evict(table, 1L);

    cache.fill(ticket, table, handle, "ann", row(1, "ann"));
    cache.fill(ticket, table, id, 2L, row(2, "bob"));

    assertThat(cache.get(table, handle, "ann")).isNull();
    assertThat(cache.get(table, id, 1L)).isNull();
    assertThat(cache.get(table, id, 2L)).isEqualTo(row(2, "bob"));
  }

  @Test
  void aFlushEndsEntriesAndReadsInFlight() {
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));
    long ticket = cache.ticket();

    invalidator.flush(Set.of("accounts"), "side_effect");
    cache.fill(ticket, table, id, 2L, row(2, "bob"));

    assertThat(cache.get(table, id, 1L)).isNull();
    assertThat(cache.get(table, id, 2L)).isNull();
  }

  @Test
  void anEventLoopEndsAllEntriesAtOnceAndLeavesFreeingThemToAWorker() {
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));
    Vertx vertx = Vertx.vertx(new VertxOptions().setWorkerPoolSize(1));
    Semaphore worker = new Semaphore(0);
    try {
      vertx.executeBlocking(Executors.callable(() -> worker.acquireUninterruptibly()), false);
      Future.future(
              flushed ->
                  vertx.runOnContext(
                      now -> {
                        invalidator.flushAll("feed");
                        flushed.complete();
                      }))
          .await();

      assertThat(cache.get(table, id, 1L)).isNull();
      assertThat(entries()).isOne();
      cache.fill(cache.ticket(), table, id, 2L, row(2, "bob"));
      worker.release();
      vertx.executeBlocking(() -> true, false).await();

      assertThat(entries()).isOne();
      assertThat(cache.get(table, id, 2L)).isNotNull();
    } finally {
      worker.release();
      vertx.close().await();
    }
  }

  @Test
  void aWritePlannedForAnOlderShapeStillEvicts() {
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));

    invalidator.evict(accounts(), "an identity of the older shape");

    assertThat(cache.get(table, id, 1L)).isNull();
  }

  @Test
  void keepsToItsLimits() {
    cache.fill(cache.ticket(), table, id, 0L, row(0, "x".repeat(500)));
    assertThat(cache.get(table, id, 0L)).isNull();

    for (long key = 1; key <= 100; key++) {
      cache.fill(cache.ticket(), table, id, key, row(key, "short"));
    }
    assertThat(metrics.read("cache_entries").sum()).isEqualTo(10);

    for (long key = 101; key <= 200; key++) {
      cache.fill(cache.ticket(), table, id, key, row(key, "x".repeat(450)));
    }
    assertThat(metrics.read("cache_entries").sum()).isBetween(1.0, 10.0);
    assertThat(metrics.read("cache_bytes").sum()).isBetween(1.0, 4000.0);
  }

  @Test
  void freshnessRunsOutByItself() {
    Freshness freshness = cache.freshness();
    assertThat(freshness.holdsAt(0)).isFalse();

    freshness.provenAt(0);

    assertThat(freshness.holdsAt(TimeUnit.MILLISECONDS.toNanos(59_999))).isTrue();
    assertThat(freshness.holdsAt(TimeUnit.MILLISECONDS.toNanos(60_000))).isFalse();
  }

  @Test
  void aCommitWaitsOnlyIfItsTableIsReadByNamesThatItCannotKnow() {
    Watermark watermark = watched();
    Invalidation unnamed = new Invalidation(List.of(), Set.of(), Set.of("accounts"));
    assertThat(invalidator.evict(unnamed).isComplete()).isTrue();

    assertThat(cache.get(table, id, 1L)).isNull();
    assertThat(invalidator.evict(commit()).isComplete()).isTrue();
    Future<?> ofUnnamed = invalidator.evict(unnamed);

    assertThat(cache.get(table, handle, "ann")).isNull();
    Future<?> ofNamed = invalidator.evict(commit());

    assertThat(List.of(ofUnnamed, ofNamed)).noneMatch(Future::isComplete);
    watermark.advanceTo(clock.nanos());
    assertThat(List.of(ofUnnamed, ofNamed)).allMatch(Future::isComplete);
    assertThat(cache.admits(table, null)).isTrue();
  }

  @Test
  void aCommitThatCannotWaitClosesItsTableUntilItIsPassed() {
    Watermark watermark = watched();
    assertThat(cache.get(table, handle, "ann")).isNull();
    Future<?> first = invalidator.evict(commit());
    long afterFirst = clock.nanos();
    clock.advanceMillis(1);

    watermark.sweep(afterFirst + 2 * Watermark.TIMEOUT_NANOS);
    assertThat(first.isComplete()).isTrue();
    assertThat(cache.admits(table, null)).isFalse();

    assertThat(invalidator.evict(commit()).isComplete()).isTrue();
    watermark.advanceTo(afterFirst);
    assertThat(cache.admits(table, null)).isFalse();

    watermark.advanceTo(clock.nanos());
    assertThat(cache.admits(table, null)).isTrue();
  }

  @Test
  void rowsAreOfOneMomentOnceTheWatermarkHasPassedTheirFills() {
    Watermark watermark = watched();
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));
    clock.advanceMillis(1);
    watermark.advanceTo(clock.nanos());
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));
    cache.fill(cache.ticket(), table, id, 2L, row(2, "bob"));
    clock.advanceMillis(5_000);

    assertThat(cache.peek(cache.consistentAt(), table, 1L)).isNotNull();
    assertThat(cache.peek(cache.consistentAt(), table, 2L)).isNull();
    watermark.advanceTo(clock.nanos());
    assertThat(cache.peek(cache.consistentAt(), table, 2L)).isNotNull();
  }

  @Test
  void aSoleWritersRowsAreOfOneMomentAfterASecond() {
    cache.freshness().assumeSoleWriter();
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));

    clock.advanceMillis(1_000);
    assertThat(cache.peek(cache.consistentAt(), table, 1L)).isNull();
    clock.advanceMillis(1);
    assertThat(cache.peek(cache.consistentAt(), table, 1L)).isNotNull();
  }

  @Test
  void anEntryEndsWithItsTimeToLive() {
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));

    clock.advanceMillis(59_999);
    assertThat(cache.get(table, id, 1L)).isNotNull();
    clock.advanceMillis(1);
    assertThat(cache.get(table, id, 1L)).isNull();
  }

  @Test
  void aSuspendedTableOpensWhenItsTimeIsUp() {
    cache.freshness().assumeSoleWriter();
    invalidator.suspend("accounts", Duration.ofSeconds(5));

    clock.advanceMillis(4_999);
    assertThat(cache.admits(table, null)).isFalse();
    clock.advanceMillis(1);
    assertThat(cache.admits(table, null)).isTrue();
  }

  @Test
  void itGivesWayToTheResultsOfQueries() {
    for (long key = 1; key <= 8; key++) {
      cache.fill(cache.ticket(), table, id, key, row(key, "n" + key));
    }
    assertThat(entries()).isEqualTo(8);
    cache.leaveRoomFor(3000);
    assertThat(entries()).isEqualTo(2);
  }

  @Test
  void rowsThatAreHitLateInTheirLifeAreReadAgainEachAtItsOwnMoment() {
    RowCache large = cache(1000);
    LongStream.range(0, 512).forEach(n -> large.fill(large.ticket(), table, id, n, row(n, "")));
    List<Integer> refreshed = new ArrayList<>();
    for (int tens = 1; tens <= 8; tens++) {
      clock.advanceMillis(tens == 3 ? 9_000 : 10_000);
      assertThat(large.refreshAhead().sweep(clock.nanos())).isEmpty();
      LongStream.range(0, 512).forEach(n -> assertThat(large.get(table, id, n)).isNotNull());
      List<Object> due =
          large.refreshAhead().sweep(clock.nanos()).getOrDefault(new Index(table, id), List.of());
      due.forEach(n -> large.fill(large.ticket(), table, id, n, row((Long) n, "")));
      refreshed.add(due.size());
    }
    // At 10, 20 and 29 s; at 39, 49 and 59 s; and at 69 s.
    assertThat(refreshed.subList(0, 7)).containsExactly(0, 0, 0, 194, 212, 106, 0);
  }

  @Test
  void aFewRowsAreLeftToExpireAndADroppedFillDoesNotProlongThem() {
    cache.fill(cache.ticket(), table, id, 1L, row(1, "ann"));
    clock.advanceMillis(59_000);
    cache.refreshAhead().sweep(clock.nanos());
    assertThat(cache.get(table, id, 1L)).isNotNull();
    assertThat(cache.refreshAhead().sweep(clock.nanos())).isEmpty();

    cache.fill(0, table, id, 1L, row(1, "older"));
    clock.advanceMillis(1_000);
    cache.refreshAhead().sweep(clock.nanos());
    assertThat(cache.get(table, id, 1L)).isNull();
  }

  private Watermark watched() {
    cache.freshness().provenAt(clock.nanos());
    cache.freshness().watermark().hurriedBy(() -> {});
    clock.advanceMillis(1);
    return cache.freshness().watermark();
  }

  private double entries() {
    return registry.get("test_cache_entries").gauge().value();
  }

  private Invalidation commit() {
    return new Invalidation(List.of(new RowName(table, 2L)), Set.of(), Set.of());
  }

  private RowCache cache(int rows) {
    CacheConfig config =
        new CacheConfig(true, rows, 400L * rows, 480, 60_000, 60_000, Set.of(), 60_000);
    RowCache made = new RowCache("main", config, config.maxBytes(), metrics, clock);
    made.invalidator().reshape(new Schema(List.of(table), new SideEffects(List.of(), List.of())));
    return made;
  }

  private static Table accounts() {
    Column id = new Column("id", 0, ValueType.INTEGER, Set.of(Column.Trait.EXACT), new NoDetail());
    Column handle = new Column("handle", 1, ValueType.TEXT, Set.of(), new NoDetail());
    return new Table(
        "accounts",
        List.of(id, handle),
        List.of(
            new Key(List.of(id), true, List.of("")), new Key(List.of(handle), false, List.of(""))),
        true,
        new NoDetail());
  }

  private static Row row(long id, String handle) {
    Row.Builder row = new Row.Builder();
    row.cell().integer(id);
    row.cell().text(handle);
    return row.build();
  }
}
