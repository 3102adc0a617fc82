package io.rowgate.cache;

import io.rowgate.cache.CacheEntry.Alias;
import io.rowgate.cache.CacheEntry.Held;
import io.rowgate.codecs.Row;
import io.rowgate.metrics.CountByReason;
import io.rowgate.metrics.Metrics;
import io.rowgate.plan.KeyClasses;
import io.rowgate.schema.Key;
import io.rowgate.schema.RowName;
import io.rowgate.schema.Schema;
import io.rowgate.schema.Table;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Evicts from a {@link RowCache} when its database changes, for whoever learns of that. Any thread
 * may call it, event loops too, so it must not block. A {@code reason} is a label for the metrics.
 */
public final class Invalidator {
  private final RowCache cache;
  private final EntryStore entries;
  private final FillGuard guard;
  private final LongAdder invalidations;
  private final CountByReason flushes;
  private volatile Runnable afterFlushAll = () -> {};

  Invalidator(
      RowCache cache, EntryStore entries, FillGuard guard, Metrics metrics, String datasource) {
    this.cache = cache;
    this.entries = entries;
    this.guard = guard;
    invalidations = metrics.counter("cache_invalidations_total", "pool", datasource);
    flushes = new CountByReason(metrics, "cache_flush_total", datasource, Reasons.TO_FLUSH);
  }

  /** Tells of each {@link #flushAll}, on the thread that calls it. */
  public void onFlushAll(Runnable listener) {
    afterFlushAll = listener;
  }

  /** Whether rows of this table are ever cached, so that writes must name the rows they change. */
  public boolean covers(Table table) {
    return cache.states().containsKey(table.name());
  }

  /** Whether a write to this table waits for the feed, whichever rows it names. */
  public boolean awaitsFeed(Table table) {
    TableState state = cache.states().get(table.name());
    return state != null && state.isReadByOtherNames() && !cache.freshness().isAssumed();
  }

  /**
   * The log shows a change to a row. That row goes, and so does any other that is cached under a
   * key of either image, since it may have left that key outside the log.
   *
   * @param before null for an insert
   * @param after null for a delete
   */
  @SuppressWarnings("ReferenceEquality")
  public void evictChanged(Table table, @Nullable Row before, @Nullable Row after) {
    TableState state = cache.states().get(table.name());
    if (state == null) {
      return;
    }
    Object evicted = before == null ? null : table.identityOf(before);
    if (evicted != null) {
      evict(state, table, evicted);
    }
    if (state.table != table) {
      return;
    }
    for (Key key : table.keys()) {
      if (key != table.identity()) {
        if (state.isReadByOtherNames()) {
          evictFormerHolder(key, before);
          evictFormerHolder(key, after);
        }
      } else if (before == null || after == null || !Key.areSameIn(key.columns(), before, after)) {
        evictFormerHolder(key, after);
      }
    }
  }

  /**
   * Drops what Rowgate has committed, on this node or a peer. The commit may be acknowledged when
   * the future completes, which is soon and on any thread.
   *
   * <p>Another writer may just have moved a key from a cached row to one of these, and that key
   * would still find the cached row. So where the table is read by names that the commit cannot
   * know, it waits until such writes have been evicted too, or else the table closes until then.
   */
  public Future<?> evict(Invalidation commit) {
    commit.rows().forEach(row -> evict(row.table(), row.identity()));
    flush(commit.tables(), "side_effect");
    Set<TableState> doubted = doubtedAfter(commit);
    if (doubted.isEmpty()) {
      return Future.succeededFuture();
    }
    long committed = cache.now();
    return cache
        .freshness()
        .watermark()
        .await(committed)
        .andThen(
            passed -> {
              if (!passed.result()) {
                doubted.forEach(state -> state.closeUntilMark(committed));
              }
            });
  }

  /** A cascade may have changed the rows whose foreign key is in the class of this parent. */
  public void evictChildren(Table table, KeyClasses classes, String parent) {
    TableState state = cache.states().get(table.name());
    if (state != null && state.table != table) {
      flush(state, "schema");
    } else if (state != null && !state.evictChildren(classes, parent, guard.latestTicket())) {
      flushes.count("cascade");
    }
  }

  /** Drops every row of these tables, in constant time for each. */
  public void flush(Collection<String> tables, String reason) {
    for (String table : tables) {
      TableState state = cache.states().get(table);
      if (state != null) {
        flush(state, reason);
      }
    }
  }

  /** Drops every row at once. Freeing them takes long, so an event loop leaves that to a worker. */
  public void flushAll(String reason) {
    long ticket = guard.latestTicket();
    cache.states().values().forEach(state -> state.flush(ticket));
    flushes.count(reason);
    afterFlushAll.run();
    Runnable free = () -> entries.removeUpTo(ticket);
    if (Context.isOnEventLoopThread()) {
      Vertx.currentContext().executeBlocking(Executors.callable(free), false);
    } else {
      free.run();
    }
  }

  /** Keeps the table out of the cache for as long as a write to it may still land unseen. */
  public void suspend(String table, Duration time) {
    TableState state = cache.states().get(table);
    if (state != null) {
      state.closeUntil(cache.now() + time.toNanos());
      flush(state, "outcome_unknown");
    }
  }

  /** There is a new schema, against which no request has been planned yet. */
  public void reshape(Schema schema) {
    Map<String, TableState> next = new HashMap<>();
    for (Table table : schema.tables()) {
      if (cache.isConfiguredFor(table)) {
        TableState state = cache.states().get(table.name());
        if (state != null && state.table != table) {
          flush(state, "schema");
        }
        next.put(
            table.name(),
            state != null && state.table == table ? state : new TableState(table, cache.now()));
      }
    }
    cache.setStates(next);
  }

  /** Drops the row whose identity holds this value, under all its names. */
  void evict(Table table, Object identity) {
    TableState state = cache.states().get(table.name());
    if (state != null) {
      evict(state, table, identity);
    }
  }

  private void evict(TableState state, Table table, Object identity) {
    Key key = table.identity();
    if (state.table != table || key == null) {
      flush(state, "schema");
    } else {
      CacheKey cacheKey = new CacheKey(key, identity);
      guard.evicted(cacheKey.hashCode());
      entries.remove(cacheKey);
      invalidations.increment();
    }
  }

  /** Drops the row that is cached under this row's value of a key, unless it is this very row. */
  private void evictFormerHolder(Key key, @Nullable Row row) {
    Object value = row == null ? null : key.valueIn(row);
    if (row == null || value == null) {
      return;
    }
    CacheKey name = new CacheKey(key, value);
    CacheEntry found = entries.find(name);
    if (found instanceof Alias alias
        && entries.find(alias.identity()) instanceof Held held
        && held.ticket() == alias.ticket()) {
      evictUnlessEqual(alias.identity(), held, row);
    } else if (found instanceof Held held) {
      evictUnlessEqual(name, held, row);
    }
  }

  private void evictUnlessEqual(CacheKey identity, Held held, Row row) {
    if (!held.row().equals(row)) {
      entries.remove(identity);
      invalidations.increment();
    }
  }

  private void flush(TableState state, String reason) {
    state.flush(guard.latestTicket());
    flushes.count(reason);
  }

  private Set<TableState> doubtedAfter(Invalidation commit) {
    Set<TableState> doubted = new HashSet<>();
    Map<String, TableState> all = cache.states();
    if (!cache.freshness().isAssumed()) {
      for (RowName row : commit.rows()) {
        TableState state = all.get(row.table().name());
        if (state != null && state.isReadByOtherNames()) {
          doubted.add(state);
        }
      }
      for (String table : commit.unnamed()) {
        TableState state = all.get(table);
        if (state != null && state.isRead()) {
          doubted.add(state);
        }
      }
    }
    return doubted;
  }
}
