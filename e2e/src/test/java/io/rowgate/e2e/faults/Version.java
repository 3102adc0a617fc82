package io.rowgate.e2e.faults;

/**
 * A committed state of a row.
 *
 * @param sentAt nobody can have seen it before this
 * @param committedBy a read that skips the cache must not be older after this
 * @param dueAt no read may be older after this: promise 2 or 3
 */
record Version(Row row, long sentAt, long committedBy, long dueAt) {
  static Version initial(Row row) {
    return new Version(row, 0, 0, 0);
  }

  @Override
  public String toString() {
    return "%s (sent %s, committed by %s, due %s)"
        .formatted(row, Clock.show(sentAt), Clock.show(committedBy), Clock.show(dueAt));
  }
}
