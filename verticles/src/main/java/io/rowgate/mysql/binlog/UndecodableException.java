package io.rowgate.mysql.binlog;

import io.rowgate.feed.ResetReason;

/** An event cannot be given row by row, so its table gets a reset. */
final class UndecodableException extends RuntimeException {
  private final ResetReason reason;

  UndecodableException(String why) {
    this(ResetReason.UNDECODABLE, why);
  }

  UndecodableException(ResetReason reason, String why) {
    super(why, null, false, false);
    this.reason = reason;
  }

  static UndecodableException tooLarge() {
    return new UndecodableException(
        ResetReason.TOO_LARGE, "a change is over " + EventReader.CAPACITY + " bytes");
  }

  ResetReason reason() {
    return reason;
  }
}
