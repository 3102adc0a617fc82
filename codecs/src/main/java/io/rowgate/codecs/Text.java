package io.rowgate.codecs;

import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;

/** Puts users' text into messages and logs so that it stays text. */
public final class Text {
  private static final int LONGEST_QUOTE = 80;

  private Text() {}

  /** In single quotes, on one line, and cut if it is long. */
  public static String quote(String text) {
    return "'" + oneLine(text, LONGEST_QUOTE) + "'";
  }

  public static String quoteAll(Collection<String> names) {
    return names.stream().map(Text::quote).collect(Collectors.joining(", "));
  }

  /** With control characters and lone surrogates escaped, and cut after {@code limit} of them. */
  public static String oneLine(String text, int limit) {
    StringBuilder line = new StringBuilder();
    text.codePoints()
        .limit(limit)
        .forEach(
            c -> {
              if (Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE) {
                line.append(String.format("\\u%04x", c));
              } else {
                line.appendCodePoint(c);
              }
            });
    return text.codePointCount(0, text.length()) > limit ? line + "..." : line.toString();
  }

  /** A failure and its root cause, on one line, for the operator. */
  public static String describe(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String text = firstLine(failure);
    return oneLine(
        text.contains(firstLine(root)) ? text : text + " (" + firstLine(root) + ")", 400);
  }

  private static String firstLine(Throwable failure) {
    String message = failure.getMessage();
    return message == null ? failure.toString() : message.strip().lines().findFirst().orElse("");
  }

  /** A hint at the known name that differs only in case or punctuation, or nothing. */
  public static String didYouMean(String name, Collection<String> known) {
    String wanted = letters(name);
    return known.stream()
        .filter(candidate -> letters(candidate).equals(wanted))
        .findFirst()
        .map(match -> "; did you mean " + quote(match) + "?")
        .orElse("");
  }

  /** Whether the text can be encoded: JSON escapes can spell half of a surrogate pair. */
  public static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        return false;
      }
    }
    return true;
  }

  private static String letters(String name) {
    return name.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "").strip();
  }
}
