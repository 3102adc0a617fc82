package io.rowgate.metrics;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** The durations of the latest requests. Any thread records; the oldest sample is overwritten. */
final class LatencyWindow {
  private static final double NANOS_PER_MILLI = 1e6;

  private final AtomicLongArray nanos;
  private final AtomicLong recorded = new AtomicLong();

  LatencyWindow(int size) {
    nanos = new AtomicLongArray(size);
  }

  void record(long duration) {
    nanos.lazySet((int) (recorded.getAndIncrement() % nanos.length()), duration);
  }

  int samples() {
    return (int) Math.min(recorded.get(), nanos.length());
  }

  double averageMillis() {
    return Arrays.stream(copy()).average().orElse(0) / NANOS_PER_MILLI;
  }

  /** By nearest rank; 0 before the first sample. */
  double quantileMillis(double quantile) {
    long[] sorted = copy();
    Arrays.sort(sorted);
    return sorted.length == 0
        ? 0
        : sorted[(int) Math.ceil(quantile * sorted.length) - 1] / NANOS_PER_MILLI;
  }

  private long[] copy() {
    long[] copy = new long[samples()];
    Arrays.setAll(copy, nanos::get);
    return copy;
  }
}
