package io.rowgate.cache;

import io.rowgate.cache.CacheEntry.Alias;
import io.rowgate.cache.CacheEntry.Held;
import io.rowgate.codecs.Row;
import io.rowgate.config.CacheConfig;
import io.rowgate.metrics.CountByReason;
import io.rowgate.metrics.Metrics;
import io.rowgate.metrics.NanoClock;
import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The cached rows of one datasource. Event loops read it, workers fill it, and its {@link
 * Invalidator} evicts from it.
 *
 * <p>A row is held once, under the identity that it stores. Any other key or spelling is an alias
 * for one version of that entry, so evicting the identity ends them all. Absence is never cached.
 * An eviction stamps the {@link FillGuard} before it removes, and a fill checks the guard while it
 * holds the entry's lock: whichever comes second sees the other.
 */
public final class RowCache {
  private final String datasource;
  private final CacheConfig config;
  private final NanoClock clock;
  private final Freshness freshness;
  private final RefreshAhead refreshAhead;
  private final FillGuard guard = new FillGuard();
  private final EntryStore entries;
  private final Invalidator invalidator;
  private final LongAdder hits;
  private final LongAdder misses;
  private final LongAdder droppedFills;
  private final LongAdder mergedMisses;
  private final CountByReason bypasses;
  private volatile Map<String, TableState> states = Map.of();
  private volatile boolean switchedOn = true;

  /**
   * @param maxBytes at most the configured limit; less if the heap is small
   */
  public RowCache(
      String datasource, CacheConfig config, long maxBytes, Metrics metrics, NanoClock clock) {
    this.clock = clock;
    this.datasource = datasource;
    this.config = config;
    freshness = new Freshness(config.maxStalenessMs(), clock.nanos());
    refreshAhead = new RefreshAhead(config.ttlMs(), clock.nanos());
    String[] tags = {"pool", datasource};
    hits = metrics.counter("cache_hits_total", tags);
    misses = metrics.counter("cache_misses_total", tags);
    droppedFills = metrics.counter("cache_backfill_dropped_total", tags);
    mergedMisses = metrics.counter("cache_singleflight_merged_total", tags);
    bypasses = new CountByReason(metrics, "cache_bypass_total", datasource, Reasons.TO_BYPASS);
    entries = new EntryStore(config, maxBytes, metrics, clock, tags);
    invalidator = new Invalidator(this, entries, guard, metrics, datasource);
  }

  public Invalidator invalidator() {
    return invalidator;
  }

  public Freshness freshness() {
    return freshness;
  }

  public RefreshAhead refreshAhead() {
    return refreshAhead;
  }

  /** Gives up this much of its budget to the results of queries. For one thread. */
  public void leaveRoomFor(long bytes) {
    entries.leaveRoomFor(bytes);
  }

  /** Whether it is configured and the kill switch is not thrown. */
  public boolean isEnabled() {
    return config.enabled() && switchedOn;
  }

  /** The kill switch. Evictions go on while it is off. */
  public void setSwitchedOn(boolean on) {
    switchedOn = on;
  }

  /**
   * Whether a read may use the cache now. A bypass is counted.
   *
   * @param reasonToBypass the caller's own reason not to, if it has one
   */
  public boolean admits(Table table, @Nullable String reasonToBypass) {
    TableState state = states.get(table.name());
    if (state == null || state.table != table) {
      return false;
    }
    long now = clock.nanos();
    String reason = reasonToBypass;
    if (!switchedOn) {
      reason = "disabled";
    } else if (reason == null
        && (!freshness.holdsAt(now) || !state.isOpen(now, freshness.watermark()))) {
      reason = "unproven";
    }
    if (reason != null) {
      bypasses.count(reason);
    }
    return reason == null;
  }

  /** For a read that the cache {@link #admits}. */
  public @Nullable Row get(Table table, Key key, Object value) {
    Held held = findHeld(table, key, value);
    return counted(held == null ? null : held.row());
  }

  /** The same, for a read that needs a row that came in before this time and passes a test. */
  public @Nullable Row getIfFilledBefore(
      long nanos, Table table, Key key, Object value, Predicate<Row> suffices) {
    Row row = findFilledBefore(nanos, table, key, value);
    return counted(row != null && suffices.test(row) ? row : null);
  }

  /**
   * A moment at which the database held every row that came in before it and is found from now on.
   * A row that came in later may show a commit that has not yet evicted the others.
   */
  public long consistentAt() {
    return freshness.evictedUntil(now());
  }

  public long now() {
    return clock.nanos();
  }

  /** Whether a read of another table, which the cache {@link #admits}, may use this one's rows. */
  public boolean isOpenTo(Table table) {
    TableState state = states.get(table.name());
    return state != null
        && state.table == table
        && state.isOpen(clock.nanos(), freshness.watermark());
  }

  /**
   * A row for such a read, by its identity or a {@link Hint}, if it came in before this time. It
   * counts as no hit or miss.
   */
  public @Nullable Row peek(long nanos, Table table, Object name) {
    Key identity = table.identity();
    return identity != null && isOpenTo(table)
        ? findFilledBefore(nanos, table, identity, name)
        : null;
  }

  private @Nullable Row counted(@Nullable Row row) {
    (row == null ? misses : hits).increment();
    return row;
  }

  private @Nullable Row findFilledBefore(long nanos, Table table, Key key, Object value) {
    Held held = findHeld(table, key, value);
    return held != null && held.filled() - nanos < 0 ? held.row() : null;
  }

  private @Nullable Held findHeld(Table table, Key key, Object value) {
    CacheEntry entry = entries.find(new CacheKey(key, value));
    Held held = entry instanceof Held itself && itself.direct() ? itself : null;
    if (entry instanceof Alias alias
        && entries.find(alias.identity()) instanceof Held target
        && target.ticket() == alias.ticket()) {
      held = target;
    }
    TableState state = states.get(table.name());
    if (held == null
        || state == null
        || state.table != table
        || state.isEnded(held.row(), held.ticket())
        || !refreshAhead.hit(table, key, value, held)) {
      if (state != null) {
        state.missed(key, value);
      }
      return null;
    }
    return held;
  }

  /** To be taken before sending a query whose rows will be given to {@link #fill}. */
  public long ticket() {
    return guard.nextTicket();
  }

  /**
   * Offers the whole row that {@code value} found. With its identity, that may be a {@link Hint}.
   */
  @SuppressWarnings("ReferenceEquality")
  public void fill(long ticket, Table table, Key key, Object value, Row row) {
    TableState state = states.get(table.name());
    Key identityKey = table.identity();
    if (state == null || identityKey == null) {
      return;
    }
    if (row.bytes() > config.maxEntryBytes()) {
      bypassed("too_large");
      return;
    }
    Object stored = identityKey.valueIn(row);
    if (stored == null) {
      return;
    }
    CacheKey identity = new CacheKey(identityKey, stored);
    boolean hinted = value instanceof Hint;
    boolean direct = (key == identityKey && !hinted) || identityKey.isExact();
    long now = now();
    Held offered = new Held(row, ticket, direct, now, now);
    CacheEntry kept = entries.put(identity, present -> choose(state, identity, present, offered));
    if (!hinted && key.hasOtherSpellings() && !value.equals(key.valueIn(row))) {
      // A row may yet be inserted under this very spelling, which would evict nothing.
      return;
    }
    if (kept instanceof Held held && held.row().equals(row)) {
      Alias alias = new Alias(identity, held.ticket());
      putAlias(ticket, new CacheKey(key, value), alias);
      Object spelled = hinted ? null : key.valueIn(row);
      if (spelled != null && !spelled.equals(value)) {
        // The name by which a later holder of this key finds the row to evict.
        putAlias(ticket, new CacheKey(key, spelled), alias);
      }
    }
  }

  private void putAlias(long ticket, CacheKey name, Alias alias) {
    if (!name.equals(alias.identity())) {
      entries.put(name, present -> guard.allows(ticket, name.hashCode()) ? alias : present);
    }
  }

  /** Notes a bypass that {@link #admits} has not seen. */
  public void bypassed(String reason) {
    bypasses.count(reason);
  }

  /** Notes misses that shared another's query for the same row. */
  public void merged(int misses) {
    mergedMisses.add(misses);
  }

  boolean isConfiguredFor(Table table) {
    return config.enabled() && table.identity() != null && config.covers(datasource, table.name());
  }

  /** Of the tables that are cached, by name. */
  Map<String, TableState> states() {
    return states;
  }

  void setStates(Map<String, TableState> next) {
    states = next;
  }

  private @Nullable CacheEntry choose(
      TableState state, CacheKey cacheKey, @Nullable CacheEntry present, Held offered) {
    if (!guard.allows(offered.ticket(), cacheKey.hashCode())
        || state.isEnded(offered.row(), offered.ticket())) {
      droppedFills.increment();
      return present;
    }
    // Replacing a live entry with its equal would only orphan its aliases.
    if (present instanceof Held held
        && held.row().equals(offered.row())
        && !state.isEnded(held.row(), held.ticket())) {
      boolean direct = held.direct() || offered.direct();
      return new Held(held.row(), held.ticket(), direct, held.filled(), offered.read());
    }
    return offered;
  }
}
