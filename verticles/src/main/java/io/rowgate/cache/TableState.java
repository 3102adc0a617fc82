package io.rowgate.cache;

import io.rowgate.codecs.Row;
import io.rowgate.plan.KeyClasses;
import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** What the cache knows of one shape of a table, apart from its rows. Any thread may use it. */
final class TableState {
  final Table table;
  private final AtomicLong flushedAt = new AtomicLong();
  private final AtomicLong closedUntilMark = new AtomicLong(Long.MIN_VALUE);
  private volatile List<CascadeEvictions> children = List.of();
  private volatile long closedUntil;
  private volatile boolean read;
  private volatile boolean readByOtherNames;

  TableState(Table table, long now) {
    this.table = table;
    closedUntil = now;
  }

  /** Call before the query that may fill it, so that a write which overtakes that query knows. */
  @SuppressWarnings("ReferenceEquality")
  void missed(Key key, Object value) {
    if (!read) {
      read = true;
    }
    if (!readByOtherNames && (key != table.identity() || !key.isExact() || value instanceof Hint)) {
      readByOtherNames = true;
    }
  }

  boolean isRead() {
    return read;
  }

  /** Whether by anything but an identity that has one spelling. */
  boolean isReadByOtherNames() {
    return readByOtherNames;
  }

  /** Ends the entries whose ticket is not above this one. */
  void flush(long ticket) {
    flushedAt.accumulateAndGet(ticket, Math::max);
  }

  /**
   * Ends the children of one parent whose ticket is not above this one.
   *
   * @return false if it had to end all entries instead
   */
  synchronized boolean evictChildren(KeyClasses classes, String parent, long ticket) {
    if (!read) {
      flush(ticket);
      return true;
    }
    CascadeEvictions ofKey =
        children.stream().filter(each -> each.classes.equals(classes)).findFirst().orElse(null);
    if (ofKey == null) {
      ofKey = new CascadeEvictions(classes);
      children = Stream.concat(children.stream(), Stream.of(ofKey)).toList();
    }
    if (ofKey.add(parent, ticket)) {
      return true;
    }
    flush(ticket);
    children = List.of();
    return false;
  }

  /** Whether a row that was read under this ticket has been ended since. */
  boolean isEnded(Row row, long ticket) {
    // Read first, since they are dropped only after a flush.
    List<CascadeEvictions> evictions = children;
    for (int i = 0; i < evictions.size(); i++) {
      if (evictions.get(i).ends(row, ticket)) {
        return true;
      }
    }
    return ticket <= flushedAt.get();
  }

  void closeUntil(long nanos) {
    closedUntil = nanos;
  }

  /** Closes it until the {@link Watermark} has passed this time. */
  void closeUntilMark(long nanos) {
    closedUntilMark.accumulateAndGet(nanos, Math::max);
  }

  boolean isOpen(long now, Watermark watermark) {
    long awaited = closedUntilMark.get();
    return now - closedUntil >= 0 && (awaited == Long.MIN_VALUE || watermark.hasPassed(awaited));
  }
}
