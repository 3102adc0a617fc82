package io.rowgate.e2e.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.Connection;
import java.util.List;
import java.util.Set;

/** A hard value from {@code values.json}: a column type, an SQL literal, and its JSON form. */
public record ValueCase(String id, String column, String session, String literal, String json) {
  private static final Set<String> MYSQL_ONLY = Set.of("geometry-srid", "enum-emoji-label");

  /** The cases that apply to an engine. */
  public static List<ValueCase> of(Engine engine) {
    return load()
        .valueStream()
        .filter(node -> applies(node.get("engine").asText(), node.get("id").asText(), engine))
        .map(
            node ->
                new ValueCase(
                    node.get("id").asText(),
                    node.get("column").asText(),
                    node.get("session").asText(),
                    node.get("literal").asText(),
                    node.get("json").asText()))
        .toList();
  }

  /** This case's own table, of columns {@code id} and {@code v}. */
  public String table() {
    return "v_" + id.replace('-', '_');
  }

  public void create(Database database) {
    run(database, "CREATE TABLE " + table() + "(id INT PRIMARY KEY, v " + column + ")");
  }

  /** Stores the value with id 1. */
  public void insert(Database database) {
    run(database, "INSERT INTO " + table() + " VALUES(1, " + literal + ")");
  }

  /** Whether this is the value. A decimal must also keep its scale. */
  public boolean matches(JsonNode actual) {
    JsonNode expected = Json.parse(json);
    return Json.same(expected, actual)
        && (!id.startsWith("dec-")
            || expected.decimalValue().scale() == actual.decimalValue().scale());
  }

  @Override
  public String toString() {
    return id;
  }

  private void run(Database database, String statement) {
    if (session.isEmpty()) {
      database.sql(statement);
      return;
    }
    Unchecked.run(
        () -> {
          try (Connection connection = database.connect()) {
            Database.execute(connection, session + ";" + statement);
          }
        });
  }

  private static boolean applies(String family, String id, Engine engine) {
    return family.equalsIgnoreCase(engine.name())
        || (engine == Engine.MARIADB
            && family.equals("mysql")
            && !id.startsWith("json-")
            && !MYSQL_ONLY.contains(id));
  }

  private static JsonNode load() {
    return Unchecked.get(
        () -> {
          try (var stream = ValueCase.class.getResourceAsStream("/values.json")) {
            return Json.parse(new String(stream.readAllBytes(), UTF_8));
          }
        });
  }
}
