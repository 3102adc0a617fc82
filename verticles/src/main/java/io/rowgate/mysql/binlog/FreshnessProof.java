package io.rowgate.mysql.binlog;

import io.rowgate.cache.Freshness;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Proves the cache fresh. A probe notes the time and then asks where the log ends; once the reader
 * has evicted up to there, nothing that committed before that time is in the cache. A heartbeat
 * would prove nothing, since it may have waited in a buffer.
 *
 * <p>The watcher adds probes and the live reader passes them. When too many wait, the newest is
 * replaced.
 */
final class FreshnessProof {
  private static final int MOST_PROBES = 256;

  private record Probe(long nanos, Place head) {}

  private final Freshness freshness;
  private final Deque<Probe> waiting = new ArrayDeque<>();
  private @Nullable Place evicted;
  private boolean connected;
  private boolean logIsComplete = true;
  private long connectedNanos;
  private long caughtUpNanos = System.nanoTime();

  FreshnessProof(Freshness freshness) {
    this.freshness = freshness;
  }

  /** The reader has a connection on which the log continues from this place. */
  synchronized void connected(Place place) {
    connected = true;
    connectedNanos = System.nanoTime();
    evicted = place;
    notifyAll();
  }

  synchronized void disconnected() {
    connected = false;
    waiting.clear();
    freshness.revoke();
  }

  synchronized boolean isConnected() {
    return connected;
  }

  /** Whether the server's settings put every change in the log. */
  synchronized void setLogIsComplete(boolean complete) {
    logIsComplete = complete;
    if (!complete) {
      freshness.revoke();
    }
  }

  /** Waits until the next probe is due, which a new connection makes it at once. */
  synchronized void awaitTurn(long lastProbeNanos, long millis) throws InterruptedException {
    long deadline = System.nanoTime() + millis * 1_000_000;
    for (long left = millis;
        left > 0 && !(connected && connectedNanos - lastProbeNanos > 0);
        left = (deadline - System.nanoTime()) / 1_000_000) {
      wait(left);
    }
  }

  /** How far the reader has come; null while it has no connection. */
  synchronized @Nullable Place evicted() {
    return connected ? evicted : null;
  }

  synchronized void probed(long nanos, Place head) {
    // An answer from before the connection may be about another log.
    if (connected && nanos - connectedNanos >= 0) {
      if (waiting.size() == MOST_PROBES) {
        waiting.removeLast();
      }
      waiting.add(new Probe(nanos, head));
      settle();
    }
  }

  synchronized void evictedTo(Place place) {
    evicted = place;
    settle();
  }

  /** For how long the reader has been known to be behind, or has had no connection. */
  synchronized double lagSeconds() {
    Probe oldest = waiting.peek();
    if (connected && oldest == null) {
      return 0;
    }
    return (System.nanoTime() - (oldest == null ? caughtUpNanos : oldest.nanos)) / 1e9;
  }

  private void settle() {
    while (evicted != null && !waiting.isEmpty() && !evicted.isBefore(waiting.getFirst().head)) {
      caughtUpNanos = waiting.removeFirst().nanos;
      if (logIsComplete) {
        freshness.provenAt(caughtUpNanos);
      }
    }
  }
}
