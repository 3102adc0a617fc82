package io.rowgate.auth;

import io.vertx.core.json.JsonObject;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** The payload of a verified token. */
record Claims(JsonObject payload) {
  static final Claims NONE = new Claims(JsonObject.of());

  /** The claim of exactly this name, or else the one that its dots lead to in nested objects. */
  @Nullable Object get(String name) {
    if (payload.containsKey(name)) {
      return payload.getValue(name);
    }
    Object value = payload;
    for (String step : name.split("\\.", -1)) {
      value = value instanceof JsonObject object ? object.getValue(step) : null;
    }
    return value;
  }

  /** A string or an integer; null for any other claim, to which no row is equal. */
  @Nullable Object scalar(String name) {
    Object value = get(name);
    if (value instanceof Integer small) {
      return small.longValue();
    }
    if (value instanceof String text) {
      // An empty claim is how many issuers say "none". A CHAR column would drop trailing spaces,
      // and so store the row under somebody else's value.
      return text.isEmpty() || text.endsWith(" ") ? null : text;
    }
    return value instanceof Long || value instanceof BigInteger ? value : null;
  }
}
