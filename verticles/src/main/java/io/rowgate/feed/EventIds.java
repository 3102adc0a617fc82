package io.rowgate.feed;

import io.rowgate.codecs.JsonOut;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The text of event ids. Clients store it, so a change needs a new version, which is the first
 * field: {@code 1.<history>.<schema>.<segment>.<offset>.<ordinal>}, history and schema in base 36
 * and the rest in decimal. An instance is for one thread.
 */
final class EventIds {
  /** The id of everything before a snapshot's {@code ready}. There is no resuming from it. */
  static final String IN_SNAPSHOT = "1.snapshot";

  private static final int RADIX = 36;
  private static final Pattern FORMAT =
      Pattern.compile(
          "1\\.([0-9a-z]{1,13})\\.([0-9a-z]{1,13})\\.(\\d{1,19})\\.(\\d{1,19})\\.(\\d{1,19})");

  private final JsonOut prefix = new JsonOut(96);
  private @Nullable Position prefixed;
  private int proofsLength;

  /** Null for text that is no id of this version. */
  static @Nullable Mark parse(String id) {
    Matcher fields = FORMAT.matcher(id);
    if (!fields.matches()) {
      return null;
    }
    try {
      return new Mark(
          new Position(
              Long.parseLong(fields.group(3)),
              Long.parseLong(fields.group(4)),
              Long.parseUnsignedLong(fields.group(1), RADIX),
              Long.parseUnsignedLong(fields.group(2), RADIX)),
          Long.parseLong(fields.group(5)));
    } catch (NumberFormatException tooLarge) {
      return null;
    }
  }

  /** Neighbouring ids share all but their last fields, so only those are printed anew. */
  @SuppressWarnings("ReferenceEquality") // An equal position in another instance only costs time.
  void write(Position position, long ordinal, JsonOut out) {
    if (position != prefixed) {
      if (prefixed == null
          || prefixed.history() != position.history()
          || prefixed.schema() != position.schema()) {
        prefix.reset().ascii("1.");
        prefix.ascii(Long.toUnsignedString(position.history(), RADIX)).raw('.');
        prefix.ascii(Long.toUnsignedString(position.schema(), RADIX)).raw('.');
        proofsLength = prefix.size();
      }
      prefix.truncate(proofsLength);
      prefix.integer(position.segment()).raw('.').integer(position.offset()).raw('.');
      prefixed = position;
    }
    out.raw(prefix.array(), 0, prefix.size()).integer(ordinal);
  }
}
