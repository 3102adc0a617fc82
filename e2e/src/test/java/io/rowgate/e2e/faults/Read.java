package io.rowgate.e2e.faults;

import io.rowgate.e2e.faults.Findings.Kind;
import java.util.List;

/**
 * An answered read by key.
 *
 * @param fresh whether it was of a kind that skips the cache
 * @param how the request and the node, for the report
 */
record Read(
    History history, Row key, boolean fresh, long sentAt, long answeredAt, Row got, String how) {

  /** It must show a version that had been sent, and that no due version had replaced. */
  void check(List<Version> versions, Findings findings) {
    int shown = -1;
    for (int i = 0; i < versions.size() && versions.get(i).sentAt() <= answeredAt; i++) {
      Row row = versions.get(i).row();
      shown = got.equals(row.matches(key) ? row : Row.ABSENT) ? i : shown;
    }
    if (shown < 0) {
      findings.add(Kind.WRONG_READ, this + ", which the row had not been");
      return;
    }
    for (int i = shown + 1; i < versions.size(); i++) {
      if (dueAt(versions.get(i - 1).row(), versions.get(i)) < sentAt) {
        findings.add(Kind.STALE_READ, this + "; the row had become " + versions.get(i));
        return;
      }
    }
  }

  /**
   * Promise 2 is about the row with the primary key that was written, and the keys that an insert
   * gave. A family that plain SQL has deleted or renumbered is another row, under promise 3.
   */
  private long dueAt(Row before, Version version) {
    Row shownKey = history.table().primaryKeyOf(got);
    Row after = version.row();
    boolean covered =
        !got.exists()
            || before.matches(shownKey)
            || after.matches(shownKey)
            || (!before.exists() && after.only(List.copyOf(key.values().keySet())).equals(key));
    return fresh
        ? version.committedBy()
        : covered ? version.dueAt() : version.committedBy() + 1000 * Rig.MAX_STALENESS_MS;
  }

  @Override
  public String toString() {
    return "%s, sent %s and answered %s, gave %s"
        .formatted(how, Clock.show(sentAt), Clock.show(answeredAt), got);
  }
}
