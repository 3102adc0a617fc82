package io.rowgate.cache;

import io.rowgate.codecs.Row;
import io.rowgate.plan.KeyClasses;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The parents whose children by one foreign key have been evicted, and when. A cached row is looked
 * up here when it is found, so that nothing need index the cache by that key. Any thread may use
 * it.
 */
final class CascadeEvictions {
  private static final int MOST_PARENTS = 4096;
  private static final int LONGEST_CLASS = 256;

  final KeyClasses classes;
  private final Map<String, Long> tickets = new ConcurrentHashMap<>();
  private volatile long latest;

  CascadeEvictions(KeyClasses classes) {
    this.classes = classes;
  }

  /** Ends the children whose ticket is not above this one. False if there is no room for that. */
  boolean add(String parent, long ticket) {
    if (tickets.size() >= MOST_PARENTS || parent.length() > LONGEST_CLASS) {
      return false;
    }
    tickets.put(parent, ticket);
    latest = ticket;
    return true;
  }

  boolean ends(Row row, long ticket) {
    if (ticket > latest) {
      return false;
    }
    String parent = classes.ofChild(row);
    return parent == null || ticket <= tickets.getOrDefault(parent, 0L);
  }
}
