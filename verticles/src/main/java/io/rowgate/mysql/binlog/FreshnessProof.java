package io.rowgate.mysql.binlog;

import io.rowgate.cache.Freshness;
import io.rowgate.feed.source.Outage;
import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Proves the cache fresh. A probe notes the time and then asks where the log ends; once the reader
 * has evicted up to there, nothing that committed before that time is in the cache. A heartbeat
 * would prove nothing, since it may have waited in a buffer.
 *
 * <p>The watcher adds probes and the tailer passes them. When too many wait, the newest is
 * replaced.
 */
final class FreshnessProof {
  private static final int MOST_PROBES = 256;

  /**
   * @param routine whether the server was checked too; if not, it only moves the watermark
   */
  private record HeadProbe(long nanos, BinlogOffset head, boolean routine) {}

  private final Freshness freshness;
  private final Deque<HeadProbe> waiting = new ArrayDeque<>();
  private @Nullable BinlogOffset evicted;
  private boolean connected;
  private boolean logIsComplete = true;
  private boolean logIsFit = true;
  private volatile boolean hurried;
  private long connectedNanos;
  private long caughtUpNanos = System.nanoTime();

  FreshnessProof(Freshness freshness) {
    this.freshness = freshness;
  }

  /** The reader has a connection on which the log continues from this place. */
  synchronized void connected(BinlogOffset place) {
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

  /** Null if the reader has lately been shown to have passed all that the log has. */
  synchronized @Nullable Outage outage(long boundNanos) {
    if (!connected || !logIsFit) {
      return Outage.FEED_DOWN;
    }
    return caughtUpNanos - connectedNanos < 0 || System.nanoTime() - caughtUpNanos > boundNanos
        ? Outage.FEED_BEHIND
        : null;
  }

  /**
   * @param complete whether the server's settings put every change in the log
   * @param fit whether they would let a feed start
   */
  synchronized void setLogIsComplete(boolean complete, boolean fit) {
    logIsFit = fit;
    logIsComplete = complete;
    if (!complete) {
      freshness.revoke();
    }
  }

  /** Asks for a probe ahead of the routine one, for a request that is waiting. */
  void hurry() {
    if (!hurried) {
      synchronized (this) {
        hurried = true;
        notifyAll();
      }
    }
  }

  synchronized boolean isLogComplete() {
    return logIsComplete;
  }

  /**
   * Gives true when a probe is asked for, and false when the routine one is due, which a new
   * connection makes it at once.
   */
  synchronized boolean awaitHurry(long lastRoutineNanos, long dueNanos)
      throws InterruptedException {
    for (long left; (left = dueNanos - System.nanoTime()) > 0; ) {
      if (connected && connectedNanos - lastRoutineNanos > 0) {
        break;
      } else if (hurried) {
        hurried = false;
        return true;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return false;
  }

  /** How far the reader has come; null while it has no connection. */
  synchronized @Nullable BinlogOffset evicted() {
    return connected ? evicted : null;
  }

  synchronized void probed(long nanos, BinlogOffset head, boolean routine) {
    // An answer from before the connection may be about another log.
    if (connected && nanos - connectedNanos >= 0) {
      if (waiting.size() == MOST_PROBES) {
        waiting.removeLast();
      }
      waiting.add(new HeadProbe(nanos, head, routine));
      settle();
    }
  }

  synchronized void evictedTo(BinlogOffset place) {
    evicted = place;
    settle();
  }

  /** For how long the reader has been known to be behind, or has had no connection. */
  synchronized double lagSeconds() {
    HeadProbe oldest = waiting.peek();
    if (connected && oldest == null) {
      return 0;
    }
    return (System.nanoTime() - (oldest == null ? caughtUpNanos : oldest.nanos)) / 1e9;
  }

  private void settle() {
    while (evicted != null && !waiting.isEmpty() && !evicted.isBefore(waiting.getFirst().head)) {
      HeadProbe passed = waiting.removeFirst();
      caughtUpNanos = passed.nanos;
      if (logIsComplete && passed.routine) {
        freshness.provenAt(passed.nanos);
      } else if (logIsComplete) {
        freshness.watermark().advanceTo(passed.nanos);
      }
    }
  }
}
