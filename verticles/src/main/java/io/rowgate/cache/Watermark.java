package io.rowgate.cache;

import io.rowgate.metrics.NanoClock;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The {@link NanoClock} time before which whatever other writers committed has been evicted. A
 * write can wait for it to pass its own commit.
 *
 * <p>Whatever watches the database advances it, any thread waits, and a timer ends the waits that
 * take too long. Nobody waits again until it has caught up with those, so few can be waiting.
 */
public final class Watermark {
  static final long TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private record Waiter(long nanos, Promise<Boolean> passed) {}

  private final Deque<Waiter> waiters = new ArrayDeque<>();
  private volatile @Nullable Runnable hurry;
  private volatile Runnable listener = () -> {};
  private volatile long mark;
  private long givenUpOn;

  Watermark(long now) {
    mark = now;
    givenUpOn = now;
  }

  /** Sets what makes the watcher look at once. Without it nobody waits. It must not block. */
  public void hurriedBy(Runnable hurry) {
    this.hurry = hurry;
  }

  public long mark() {
    return mark;
  }

  /** Tells of each advance, on the thread that makes it. It must not block. */
  public void onAdvance(Runnable listener) {
    this.listener = listener;
  }

  public void advanceTo(long nanos) {
    List<Waiter> passed;
    synchronized (this) {
      mark = hasPassed(nanos) ? mark : nanos;
      passed = takeWhile(this::hasPassed);
    }
    passed.forEach(waiter -> waiter.passed.complete(true));
    listener.run();
  }

  /** Ends the waits that have taken too long by this time. */
  public void sweep(long now) {
    List<Waiter> late;
    synchronized (this) {
      late = takeWhile(nanos -> now - nanos > TIMEOUT_NANOS);
      givenUpOn = late.isEmpty() ? givenUpOn : late.get(late.size() - 1).nanos;
    }
    late.forEach(waiter -> waiter.passed.complete(false));
  }

  /** Whether a wait that began now could be expected to end well. */
  public synchronized boolean isKeepingUp() {
    return hurry != null && hasPassed(givenUpOn);
  }

  boolean hasPassed(long nanos) {
    return mark - nanos >= 0;
  }

  /** Gives, soon and on any thread, whether it has passed this time. */
  Future<Boolean> await(long nanos) {
    Runnable watcher = hurry;
    Promise<Boolean> passed = Promise.promise();
    synchronized (this) {
      if (hasPassed(nanos) || watcher == null || !isKeepingUp()) {
        return Future.succeededFuture(hasPassed(nanos));
      }
      waiters.add(new Waiter(nanos, passed));
    }
    watcher.run();
    return passed.future();
  }

  private List<Waiter> takeWhile(LongPredicate due) {
    List<Waiter> taken = new ArrayList<>();
    while (!waiters.isEmpty() && due.test(waiters.getFirst().nanos)) {
      taken.add(waiters.removeFirst());
    }
    return taken;
  }
}
