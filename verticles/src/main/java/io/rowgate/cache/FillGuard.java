package io.rowgate.cache;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Tells whether a row was evicted while it was being read. A reader takes a ticket before it sends
 * its query; an eviction stamps the row's stripe with the latest ticket. Rows share stripes, so the
 * memory is fixed and a fill is now and then dropped for a neighbour's sake.
 */
final class FillGuard {
  private static final int STRIPES = 1 << 14;

  private final AtomicLong tickets = new AtomicLong();
  private final AtomicLongArray stamps = new AtomicLongArray(STRIPES);

  long nextTicket() {
    return tickets.incrementAndGet();
  }

  long latestTicket() {
    return tickets.get();
  }

  void evicted(int rowHash) {
    stamps.accumulateAndGet(stripe(rowHash), tickets.get(), Math::max);
  }

  boolean allows(long ticket, int rowHash) {
    return ticket > stamps.get(stripe(rowHash));
  }

  private static int stripe(int hash) {
    return (hash ^ (hash >>> 16)) & (STRIPES - 1);
  }
}
