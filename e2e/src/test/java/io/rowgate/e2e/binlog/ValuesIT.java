package io.rowgate.e2e.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.kit.Events.Event;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.ValueCase;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A value reads the same from an event as from the database. */
class ValuesIT extends OnScene {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int TABLES = Integer.getInteger("tables", 12);
  private static final int ROWS = 8;

  @Test
  void hardValuesComeThroughTheLog() {
    List<ValueCase> cases = ValueCase.of(engine);
    cases.forEach(value -> value.create(scene.db));
    scene.run();
    cases.forEach(value -> check(value, value.id().equals("enum-emoji-label")));
    withGlobal(
        "binlog_row_metadata",
        "FULL",
        () -> {
          scene.run(cases.stream().map(c -> "DELETE FROM " + c.table()).toArray(String[]::new));
          cases.forEach(value -> check(value, false));
        });
  }

  @Test
  void randomTablesReadAsSelectDoes() {
    compareRandomTables("plain", SEED);
  }

  @Test
  void randomTablesReadAsSelectDoesWithFullMetadata() {
    withGlobal("binlog_row_metadata", "FULL", () -> compareRandomTables("full", SEED + 1));
  }

  @Test
  void everyCharacterSetReadsAsSelectDoes() {
    RandomColumn.Source source = source(SEED);
    for (int from = 0; from < source.charsets().size(); from += 14) {
      compare(
          "charsets" + from,
          source.charsets().stream().skip(from).limit(14).map(source::text).toList());
    }
  }

  private static void check(ValueCase value, boolean unknownToTheCatalogue) {
    value.insert(scene.db);
    List<Event> events = scene.events();
    if (unknownToTheCatalogue) {
      assertThat(Scene.summaries(events)).containsExactly("reset " + value.table());
    } else {
      assertThat(events).as(value.id()).hasSize(1);
      assertThat(value.matches(events.get(0).json().at("/new_value/v"))).as("%s", events).isTrue();
    }
  }

  private void compareRandomTables(String prefix, long seed) {
    RandomColumn.Source source = source(seed);
    for (int table = 0; table < TABLES; table++) {
      int width = 1 + source.random().nextInt(24);
      compare(
          prefix + "_" + seed + "_" + table, Stream.generate(source::next).limit(width).toList());
    }
  }

  private RandomColumn.Source source(long seed) {
    List<String> charsets =
        scene.db.query("SHOW CHARACTER SET").stream().map(row -> row.get(0)).sorted().toList();
    return new RandomColumn.Source(new Random(seed), engine, charsets);
  }

  /** Inserts, updates and deletes rows, and compares both sides of each event with SELECT. */
  private static void compare(String table, List<RandomColumn> columns) {
    String definition =
        IntStream.range(0, columns.size())
            .mapToObj(i -> "c" + i + " " + columns.get(i).type())
            .collect(Collectors.joining(", "));
    scene.run(
        "SET SESSION sql_mode = 'ALLOW_INVALID_DATES', innodb_strict_mode = OFF",
        "CREATE TABLE " + table + "(id INT PRIMARY KEY, " + definition + ")");
    List<String> rows = new ArrayList<>();
    for (int id = 0; id < ROWS; id++) {
      StringBuilder row = new StringBuilder("(" + id);
      for (int i = 0; i < columns.size(); i++) {
        row.append(',').append((id + i) % 7 == 0 ? "NULL" : columns.get(i).values().get());
      }
      rows.add(row + ")");
    }
    List<Event> inserts = scene.events("INSERT INTO " + table + " VALUES" + String.join(",", rows));
    List<JsonNode> inserted = selectAll(table);
    assertSide(inserts, "new_value", inserted, columns);
    List<Event> updates = scene.events("UPDATE " + table + " SET id = id + 100 ORDER BY id");
    List<JsonNode> updated = selectAll(table);
    assertSide(updates, "old_value", inserted, columns);
    assertSide(updates, "new_value", updated, columns);
    assertSide(
        scene.events("DELETE FROM " + table + " ORDER BY id"), "old_value", updated, columns);
  }

  private static List<JsonNode> selectAll(String table) {
    JsonNode reply = scene.gateway.api("query", "{table:'" + table + "'}").expect(200).json();
    return reply.get("rows").valueStream().toList();
  }

  private static void assertSide(
      List<Event> events, String side, List<JsonNode> selected, List<RandomColumn> columns) {
    assertThat(events).as("%s%n%s", columns, scene.gateway.log()).hasSize(ROWS);
    for (int row = 0; row < ROWS; row++) {
      JsonNode values = Json.parse(events.get(row).text()).get(side);
      for (int i = 0; i < columns.size(); i++) {
        assertThat(values.get("c" + i).toString())
            .as(columns.get(i).type())
            .isEqualTo(selected.get(row).get(i + 1).toString());
      }
    }
  }
}
