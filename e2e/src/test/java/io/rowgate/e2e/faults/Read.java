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

  /** It must show some version from the last one that was due to the last one that was sent. */
  void check(List<Version> versions, Findings findings) {
    int oldest = 0;
    int shown = -1;
    for (int i = 0; i < versions.size() && versions.get(i).sentAt() <= answeredAt; i++) {
      Version version = versions.get(i);
      if ((fresh ? version.committedBy() : version.dueAt()) < sentAt) {
        oldest = i;
      }
      if (got.equals(version.row().matches(key) ? version.row() : Row.ABSENT)) {
        shown = i;
      }
    }
    if (shown < oldest) {
      findings.add(
          shown < 0 ? Kind.WRONG_READ : Kind.STALE_READ,
          "%s, sent %s and answered %s, gave %s; the row was by then %s"
              .formatted(
                  how, Clock.show(sentAt), Clock.show(answeredAt), got, versions.get(oldest)));
    }
  }
}
