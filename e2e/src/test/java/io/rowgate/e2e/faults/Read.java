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
      Version later = versions.get(i);
      if ((fresh ? later.committedBy() : later.dueAt()) < sentAt) {
        findings.add(Kind.STALE_READ, this + "; the row had become " + later);
        return;
      }
    }
  }

  @Override
  public String toString() {
    return "%s, sent %s and answered %s, gave %s"
        .formatted(how, Clock.show(sentAt), Clock.show(answeredAt), got);
  }
}
