package io.rowgate.metrics;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;

/** The {@code pool_*} meters of one bounded pool. Any thread may report to it. */
public final class PoolUsage {
  private final AtomicInteger inUse = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();
  private final LongAdder acquired;
  private final LongAdder failed;

  /**
   * @param size how many of its items exist now
   */
  public PoolUsage(Metrics metrics, String pool, int capacity, IntSupplier size) {
    String[] tags = {"pool", pool};
    metrics.gauge("pool_capacity", () -> capacity, tags);
    metrics.gauge("pool_size", size::getAsInt, tags);
    metrics.gauge("pool_in_use", inUse::get, tags);
    metrics.gauge("pool_available", () -> capacity - inUse.get(), tags);
    metrics.gauge("pool_peak_in_use", peak::get, tags);
    metrics.gauge("pool_min_available", () -> capacity - peak.get(), tags);
    acquired = metrics.counter("pool_acquire_total", tags);
    failed = metrics.counter("pool_acquire_failed_total", tags);
  }

  /** Takes an item unless {@code limit} are in use. */
  public boolean tryAcquire(int limit) {
    int now = inUse.incrementAndGet();
    if (now > limit) {
      inUse.decrementAndGet();
      failed();
      return false;
    }
    if (now > peak.get()) {
      peak.accumulateAndGet(now, Math::max);
    }
    acquired.increment();
    return true;
  }

  /** Notes an item that something else has granted. */
  public void acquired() {
    tryAcquire(Integer.MAX_VALUE);
  }

  public int inUse() {
    return inUse.get();
  }

  public void released() {
    inUse.decrementAndGet();
  }

  public void failed() {
    failed.increment();
  }
}
