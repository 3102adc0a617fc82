package io.rowgate.live;

import io.rowgate.feed.source.ChangeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * How far the live thread has followed the feed, and who waits for it to get further. Those who
 * wait together share one question to the database about where its log ends.
 */
final class FeedProgress {
  private record Waiter(long nanos, long giveUpAt, Consumer<Boolean> then) {}

  private final ChangeSource source;
  private final Queue<Waiter> arriving = new ConcurrentLinkedQueue<>();
  private final AtomicInteger count = new AtomicInteger();
  private List<Waiter> waiting = new ArrayList<>();
  private volatile long passed = System.nanoTime() - Long.MAX_VALUE / 4;

  FeedProgress(ChangeSource source) {
    this.source = source;
  }

  /** Every commit from before this time has been applied. Any thread may ask. */
  long passed() {
    return passed;
  }

  boolean isAwaited() {
    return count.get() > 0;
  }

  /**
   * Any thread may call this.
   *
   * @param then told on the live thread, between transactions, that the feed has passed this
   *     moment; or that it did not in time
   */
  void awaitNow(long timeoutNanos, Consumer<Boolean> then) {
    count.incrementAndGet();
    long now = System.nanoTime();
    arriving.add(new Waiter(now, now + timeoutNanos, then));
    source.hurry();
  }

  void advanceTo(long nanos) {
    passed = nanos - passed > 0 ? nanos : passed;
  }

  /**
   * Ends the waits that are over.
   *
   * @param between whether the live thread is between transactions
   */
  void settle(long now, boolean between) {
    if (!isAwaited()) {
      return;
    }
    for (Waiter next; (next = arriving.poll()) != null; ) {
      waiting.add(next);
    }
    List<Waiter> all = waiting;
    waiting = new ArrayList<>();
    for (Waiter waiter : all) {
      boolean reached = between && passed - waiter.nanos >= 0;
      if (reached || now - waiter.giveUpAt > 0) {
        count.decrementAndGet();
        waiter.then.accept(reached);
      } else {
        waiting.add(waiter);
      }
    }
  }
}
