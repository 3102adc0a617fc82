package io.rowgate.e2e.faults;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.kit.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Some columns of a row, with their longs and strings. A row that does not exist has none. Every
 * row has a {@code family}, which stays while its keys change, and a {@code version}.
 */
record Row(Map<String, Object> values) {
  static final Row ABSENT = new Row(Map.of());

  /** DDL adds and drops this column, and nothing writes it. */
  static final String SPARE_COLUMN = "spare";

  static final long SPARE_DEFAULT = 7;

  static Row of(JsonNode object) {
    var values = new LinkedHashMap<String, Object>();
    for (var member : object.properties()) {
      JsonNode value = member.getValue();
      values.put(member.getKey(), value.isIntegralNumber() ? value.longValue() : value.asText());
    }
    values.remove(SPARE_COLUMN, SPARE_DEFAULT);
    return new Row(values);
  }

  /** The first row of a reply. */
  static Row firstIn(JsonNode reply) {
    var object = Json.object();
    JsonNode cells = reply.path("rows").path(0);
    for (int i = 0; i < cells.size(); i++) {
      object.set(reply.path("columns").get(i).asText(), cells.get(i));
    }
    return of(object);
  }

  boolean exists() {
    return !values.isEmpty();
  }

  long number(String column) {
    return (Long) values.get(column);
  }

  Row with(String column, Object value) {
    var changed = new LinkedHashMap<>(values);
    changed.put(column, value);
    return new Row(changed);
  }

  Row only(List<String> columns) {
    var kept = new LinkedHashMap<>(values);
    kept.keySet().retainAll(columns);
    return new Row(kept);
  }

  /** Whether it exists and has these values, in any case. */
  boolean matches(Row part) {
    return exists()
        && part.values.entrySet().stream()
            .allMatch(
                cell ->
                    cell.getValue()
                        .toString()
                        .equalsIgnoreCase(String.valueOf(values.get(cell.getKey()))));
  }

  /** As the {@code where} or {@code if} of a request. */
  List<Map<String, Object>> asTerms() {
    return values.entrySet().stream()
        .map(cell -> Map.of("column", cell.getKey(), "value", cell.getValue()))
        .toList();
  }

  @Override
  public String toString() {
    return exists() ? values.toString() : "no row";
  }
}
