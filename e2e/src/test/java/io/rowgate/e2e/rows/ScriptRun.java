package io.rowgate.e2e.rows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.rows.Script.Line;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a {@link Script} on a target, and reports every line that fails. */
final class ScriptRun {
  private static final Pattern CREATED = Pattern.compile("CREATE TABLE (\\w+)");
  private static final Pattern READ = Pattern.compile("(\\w+|'.*?') (.*)");
  private static final Pattern KEY_PART = Pattern.compile("(\\w+)=('[^']*'|\"[^\"]*\"|\\S+)");

  private final Script script;
  private final Target target;

  ScriptRun(Script script, Target target) {
    this.script = script;
    this.target = target;
  }

  void run() {
    var failures = new ArrayList<String>();
    for (Line line : script.steps(target.engine())) {
      try {
        step(line);
      } catch (AssertionError e) {
        failures.add(line.place() + " on " + target + ": " + e.getMessage());
      }
    }
    if (!failures.isEmpty()) {
      throw new AssertionError(String.join("\n", failures));
    }
  }

  private void step(Line line) {
    String argument = line.argument();
    switch (line.verb()) {
      case "read" -> read("select", selectBody(argument), line.expected());
      case "select", "select-many", "query" -> read(line.verb(), argument, line.expected());
      case "stored" ->
          assertThat(Json.tree(target.database().query(argument)))
              .isEqualTo(Json.of(line.expected()));
      case "pages" -> {
        String[] tableAndOrder = argument.split(" ", 2);
        Pages.checkOrder(target, tableAndOrder[0], tableAndOrder[1]);
      }
      default -> write(line.verb(), argument, line.expected());
    }
  }

  /** The first read fills the cache, and the second is answered from it. */
  private void read(String operation, String body, String expected) {
    var first = target.api(operation, body).expect(expected);
    if (first.status() == 200) {
      assertThat(first.json().path("datasource").asText()).isEqualTo(target.name());
      assertThat(target.api(operation, body).body()).isEqualTo(first.body());
    }
  }

  private void write(String operation, String body, String expected) {
    if (expected.startsWith("2")) {
      var reply = target.api(operation, body).expect(expected);
      assertThat(reply.json().path("datasource").asText()).isEqualTo(target.name());
      return;
    }
    var before = contents();
    target.api(operation, body).expect(expected);
    assertThat(contents()).as("the tables after a refused write").isEqualTo(before);
  }

  private List<List<List<String>>> contents() {
    return CREATED
        .matcher(String.join(";", script.given(target.engine())))
        .results()
        .map(table -> target.database().query("SELECT * FROM " + table.group(1)))
        .toList();
  }

  private static String selectBody(String shorthand) {
    Matcher read = READ.matcher(shorthand);
    assertThat(read.matches()).isTrue();
    List<ObjectNode> key =
        KEY_PART
            .matcher(read.group(2))
            .results()
            .map(
                part ->
                    Json.object()
                        .put("column", part.group(1))
                        .<ObjectNode>set("value", Json.of(part.group(2))))
            .toList();
    return Json.object()
        .put("table", read.group(1).replace("'", ""))
        .set("where", key.size() == 1 ? key.get(0) : Json.tree(key))
        .toString();
  }
}
