package io.rowgate.rows;

import java.util.concurrent.atomic.AtomicLong;

/** A bound on bytes that are held for clients, shared by all event loops. */
public final class ByteBudget {
  private final long limit;
  private final AtomicLong held = new AtomicLong();

  ByteBudget(long limit) {
    this.limit = limit;
  }

  public boolean tryTake(long bytes) {
    if (held.addAndGet(bytes) > limit) {
      held.addAndGet(-bytes);
      return false;
    }
    return true;
  }

  /** For bytes that cannot be refused; they keep others out. */
  public void take(long bytes) {
    held.addAndGet(bytes);
  }

  public void giveBack(long bytes) {
    held.addAndGet(-bytes);
  }
}
