package io.rowgate.e2e.faults;

import io.rowgate.e2e.kit.Unchecked;

/** The one clock on which every send and every answer is recorded, in microseconds. */
final class Clock {

  private static final long START = System.nanoTime();

  private Clock() {}

  static long now() {
    return (System.nanoTime() - START) / 1000;
  }

  /** For pacing load and for the length of a fault. No check depends on it. */
  static void sleep(long millis) {
    Unchecked.run(() -> Thread.sleep(millis));
  }

  static String show(long micros) {
    return "%.4f".formatted(micros / 1e6);
  }
}
