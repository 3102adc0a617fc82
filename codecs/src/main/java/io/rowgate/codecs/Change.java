package io.rowgate.codecs;

import io.vertx.core.json.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What is published on {@link #address}, in commit order. Values are as {@link JsonIn} reads them:
 * exact numbers, strings, and blobs as base64 text.
 */
public sealed interface Change {
  /** The same as on {@code /events}, where it can be resumed from. */
  String id();

  String datasource();

  /** The event as {@code /events} shows it. */
  JsonObject toJson();

  static String address(String datasource) {
    return "rowgate.changes." + datasource;
  }

  /**
   * One committed row.
   *
   * @param eventType {@code insert}, {@code update} or {@code delete}
   * @param key null if the table has none
   */
  record OfRow(
      String id,
      String eventType,
      String datasource,
      String table,
      @Nullable Map<String, @Nullable Object> key,
      @Nullable Map<String, @Nullable Object> oldValue,
      @Nullable Map<String, @Nullable Object> newValue,
      long tsMs)
      implements Change {

    @Override
    public JsonObject toJson() {
      return JsonObject.of("event_type", eventType, "datasource", datasource, "table", table)
          .put("key", key)
          .put("old_value", oldValue)
          .put("new_value", newValue)
          .put("ts_ms", tsMs);
    }
  }

  /** These tables changed in ways that cannot be given row by row. */
  record Reset(String id, String datasource, List<String> tables, String reason, long tsMs)
      implements Change {

    @Override
    public JsonObject toJson() {
      return JsonObject.of("event_type", "reset", "datasource", datasource, "tables", tables)
          .put("reason", reason)
          .put("ts_ms", tsMs);
    }
  }

  /** The change in an event's data; null for an event that is none, such as {@code ready}. */
  static @Nullable Change read(String id, byte[] json, int offset, int length) {
    Map<?, ?> event = (Map<?, ?>) Objects.requireNonNull(JsonIn.read(json, offset, length));
    String type = field(event, "event_type");
    String datasource = field(event, "datasource");
    Long time = field(event, "ts_ms");
    return switch (type) {
      case "insert", "update", "delete" ->
          new OfRow(
              id,
              type,
              datasource,
              field(event, "table"),
              image(event, "key"),
              image(event, "old_value"),
              image(event, "new_value"),
              time);
      case "reset" ->
          new Reset(
              id, datasource, List.copyOf(field(event, "tables")), field(event, "reason"), time);
      default -> null;
    };
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T field(Map<?, ?> event, String name) {
    return (T) Objects.requireNonNull(event.get(name));
  }

  private static @Nullable Map<String, @Nullable Object> image(Map<?, ?> event, String name) {
    return event.get(name) == null ? null : Collections.unmodifiableMap(field(event, name));
  }
}
