package io.rowgate.e2e.faults;

/** One request or transaction, and what its sender was told. Read once its writer has ended. */
final class Write {
  enum Outcome {
    ACKNOWLEDGED,
    REFUSED,
    UNKNOWN
  }

  private final boolean throughRowgate;
  private final long sentAt = Clock.now();
  private long answeredAt;
  private Outcome outcome = Outcome.UNKNOWN;
  private String answer = "";

  Write(boolean throughRowgate) {
    this.throughRowgate = throughRowgate;
  }

  void answered(Outcome told, String detail) {
    answeredAt = Clock.now();
    outcome = told;
    answer = detail;
  }

  Outcome outcome() {
    return outcome;
  }

  /**
   * The version that it made, given that it committed.
   *
   * @param settledAt when the database was seen to have finished with every write
   */
  Version made(Row row, long settledAt) {
    boolean acknowledged = outcome == Outcome.ACKNOWLEDGED;
    long committedBy = acknowledged ? answeredAt : settledAt;
    long grace = acknowledged && throughRowgate ? 0 : 1000 * Rig.MAX_STALENESS_MS;
    return new Version(row, sentAt, committedBy, committedBy + grace);
  }

  @Override
  public String toString() {
    return "%s sent %s, %s at %s %s"
        .formatted(
            throughRowgate ? "Rowgate write" : "SQL write",
            Clock.show(sentAt),
            outcome,
            Clock.show(answeredAt),
            answer);
  }
}
