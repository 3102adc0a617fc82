package io.rowgate.config;

import org.jspecify.annotations.Nullable;

/**
 * The {@code feed} section of a datasource.
 *
 * @param user another user than the datasource's, for reading the database's log
 * @param serverId 0 to pick one
 * @param start where in the log to begin; null for its end
 */
public record FeedConfig(
    Mode mode,
    @Nullable String user,
    @Nullable Secret password,
    long serverId,
    @Nullable String start) {

  public enum Mode {
    AUTO,
    REQUIRED,
    OFF
  }

  static FeedConfig read(Section section) {
    Object enabled = section.raw("enabled");
    Mode mode = Mode.AUTO;
    if (enabled instanceof Boolean on) {
      mode = on ? Mode.REQUIRED : Mode.OFF;
    } else if (enabled != null && !enabled.equals("auto")) {
      section.problem("enabled", "must be \"auto\", true or false");
    }
    return new FeedConfig(
        mode,
        section.optionalString("user"),
        section.secret("password"),
        section.number("server_id", 0, 1, 0xFFFF_FFFFL),
        section.optionalString("start"));
  }
}
