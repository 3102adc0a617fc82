package io.rowgate.http;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Requests of one event loop that hold shared room while they wait for their clients, the oldest
 * first. They are dropped when their time is up, and sooner when somebody else needs the room.
 */
final class Laggards {
  interface Laggard {
    /**
     * Gives back its room and ends its request.
     *
     * @param late whether its time is up
     */
    void drop(boolean late);
  }

  private final Map<Laggard, Long> waitingSince = new LinkedHashMap<>();
  private final long graceNanos;
  private final long limitNanos;

  /**
   * @param graceMillis how long one may keep room that another needs
   */
  Laggards(int graceMillis, int limitMillis) {
    graceNanos = TimeUnit.MILLISECONDS.toNanos(graceMillis);
    limitNanos = TimeUnit.MILLISECONDS.toNanos(limitMillis);
  }

  void add(Laggard laggard, long now) {
    waitingSince.put(laggard, now);
  }

  /** Whether it was still waiting. */
  boolean remove(Laggard laggard) {
    return waitingSince.remove(laggard) != null;
  }

  /** Drops the oldest, if it has had its grace and is not the one that asks. */
  boolean makeRoom(@Nullable Laggard asking) {
    return dropOldest(System.nanoTime() - graceNanos, asking, false);
  }

  void sweep(long now) {
    while (dropOldest(now - limitNanos, null, true)) {
      // The next may be late too.
    }
  }

  private boolean dropOldest(long before, @Nullable Laggard except, boolean late) {
    if (waitingSince.isEmpty()) {
      return false;
    }
    Map.Entry<Laggard, Long> oldest = waitingSince.entrySet().iterator().next();
    if (oldest.getValue() - before > 0 || oldest.getKey().equals(except)) {
      return false;
    }
    Laggard laggard = oldest.getKey();
    waitingSince.remove(laggard);
    laggard.drop(late);
    return true;
  }
}
