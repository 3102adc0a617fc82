package io.rowgate.mysql.binlog;

import io.netty.util.collection.LongObjectHashMap;
import java.util.Objects;

/** A count for each number, in memory that follows how many of them are not zero. */
final class CountMap {
  /**
   * Odd, so that no two numbers become one. Netty's map would put consecutive numbers side by side,
   * and each removal would then walk past all that follow it.
   */
  private static final long SCATTER = 0x9E3779B97F4A7C15L;

  private static final int SMALL = 64;

  private LongObjectHashMap<Integer> counts = new LongObjectHashMap<>();
  private int grownTo;

  int size() {
    return counts.size();
  }

  /** How many counts it holds memory for. */
  int capacity() {
    return grownTo;
  }

  int get(long id) {
    return Objects.requireNonNullElse(counts.get(id * SCATTER), 0);
  }

  /** Gives the new count. */
  int add(long id, int more) {
    return addScattered(id * SCATTER, more);
  }

  void addAll(CountMap other) {
    other.counts.entries().forEach(entry -> addScattered(entry.key(), entry.value()));
  }

  private int addScattered(long key, int more) {
    int sum = Objects.requireNonNullElse(counts.get(key), 0) + more;
    if (sum != 0) {
      counts.put(key, Integer.valueOf(sum));
      grownTo = Math.max(grownTo, size());
    } else {
      counts.remove(key);
      if (capacity() > SMALL && size() < capacity() / 2) {
        shrink();
      }
    }
    return sum;
  }

  /** Netty's map never gives memory back. */
  private void shrink() {
    LongObjectHashMap<Integer> smaller = new LongObjectHashMap<>(2 * size());
    smaller.putAll(counts);
    counts = smaller;
    grownTo = size();
  }
}
