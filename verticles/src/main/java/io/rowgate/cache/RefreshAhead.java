package io.rowgate.cache;

import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Gathers the rows that are hit late in their life, so that they can be read again in batches
 * before they expire. Rows that were cached together would otherwise all miss together. The time to
 * live cannot simply be extended, since it is what ends a write that the feed never saw.
 *
 * <p>Event loops note hits, and one timer takes them.
 */
public final class RefreshAhead {

  /** Fewer than this between two sweeps can as well miss. */
  static final int LEAST_ROWS = 16;

  /** What is read again after one sweep. A row counts for at least the second. */
  private static final int MOST_BYTES = 512 * 1024;

  private static final int LEAST_ROW_BYTES = 512;

  /** A key of a table. */
  public record Index(Table table, Key key) {}

  private record Due(Index index, Object value) {}

  private final Map<CacheKey, Due> due = new ConcurrentHashMap<>();
  private final AtomicInteger dueBytes = new AtomicInteger();
  private final long ttlNanos;

  /** The time of the last sweep, which spares each hit a look at the clock. */
  private volatile long now;

  RefreshAhead(long ttlMs, long now) {
    ttlNanos = TimeUnit.MILLISECONDS.toNanos(ttlMs);
    this.now = now;
  }

  /** Notes a hit, and says whether its row is still within its time to live. */
  boolean hit(Table table, Key key, Object value, CacheEntry.Held held) {
    long age = now - held.read();
    if (age < ttlNanos / 2) {
      return true;
    }
    CacheKey name = new CacheKey(key, value);
    // Each row has its own moment, between 50% and 90% of its life.
    long moment = ttlNanos / 2 + ttlNanos / 640 * (name.hashCode() & 255);
    if (age >= moment
        && dueBytes.get() < MOST_BYTES
        && !(value instanceof Hint)
        && due.putIfAbsent(name, new Due(new Index(table, key), value)) == null) {
      dueBytes.addAndGet(Math.max(LEAST_ROW_BYTES, name.bytes() + held.row().bytes()));
    }
    return age < ttlNanos;
  }

  /** Gives the values to read again, of those that were hit since the last sweep. */
  public Map<Index, List<Object>> sweep(long nanos) {
    now = nanos;
    if (due.size() < LEAST_ROWS) {
      due.clear();
      dueBytes.set(0);
      return Map.of();
    }
    Map<Index, List<Object>> batches = new HashMap<>();
    for (Iterator<Due> each = due.values().iterator(); each.hasNext(); each.remove()) {
      Due row = each.next();
      batches.computeIfAbsent(row.index, first -> new ArrayList<>()).add(row.value);
    }
    dueBytes.set(0);
    return batches;
  }
}
