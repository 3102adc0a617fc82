package io.rowgate.e2e.rows;

import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Scratch;
import io.rowgate.e2e.kit.Unchecked;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One scenario of a {@code conformance/*.cases} file. All scenarios share a database, so each has
 * its own table names. JSON may have bare names and single quotes.
 *
 * <pre>
 * == title                           starts a scenario
 * given SQL                          runs before the gateway starts; $AUTO and $NOCASE are portable
 * OPERATION BODY =&gt; EXPECTED         a request; see {@link io.rowgate.e2e.kit.Expectation}
 * read TABLE a=1 b='x' =&gt; EXPECTED   a select by key
 * stored SQL =&gt; [['1']]              what the database itself holds, as text
 * pages TABLE a, b desc              pages of any size follow the database's order
 * </pre>
 *
 * {@code @sqlite}, {@code @mysql}, {@code @mariadb} or {@code @servers}, after a title or before a
 * line, narrows it to those engines.
 */
record Script(String title, String engines, List<Line> lines) {
  record Line(String place, String engines, String verb, String argument, String expected) {}

  private static final Pattern TITLE = Pattern.compile("== (.*?)(?: @(\\w+))?");
  private static final Pattern LINE = Pattern.compile("(?:@(\\w+) )?(\\S+) (.*?)(?: => (.*))?");

  static List<Script> loadAll() {
    Path folder = Scratch.project().resolve("e2e/src/test/resources/conformance");
    try (var files = Files.list(folder)) {
      return files.sorted().flatMap(file -> load(file).stream()).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Script> load(Path file) {
    var scripts = new ArrayList<Script>();
    int number = 0;
    for (String text : Unchecked.get(() -> Files.readAllLines(file))) {
      String place = file.getFileName() + ":" + ++number;
      Matcher title = TITLE.matcher(text);
      Matcher line = LINE.matcher(text);
      if (title.matches()) {
        scripts.add(new Script(title.group(1), title.group(2), new ArrayList<>()));
      } else if (!text.startsWith("#") && line.matches()) {
        scripts
            .get(scripts.size() - 1)
            .lines
            .add(new Line(place, line.group(1), line.group(2), line.group(3), line.group(4)));
      } else if (!text.isEmpty() && !text.startsWith("#")) {
        throw new IllegalArgumentException(place + " is not understood");
      }
    }
    return scripts;
  }

  /** The statements that set the scenario up on an engine. */
  List<String> given(Engine engine) {
    boolean sqlite = engine == Engine.SQLITE;
    return linesFor(engine, true).stream()
        .map(Line::argument)
        .map(sql -> sql.replace("$NOCASE", sqlite ? "COLLATE NOCASE" : ""))
        .map(
            sql ->
                sql.replace(
                    "$AUTO", sqlite ? "INTEGER PRIMARY KEY" : "INT AUTO_INCREMENT PRIMARY KEY"))
        .toList();
  }

  /** The checks on an engine; none if the scenario is not for it. */
  List<Line> steps(Engine engine) {
    return linesFor(engine, false);
  }

  private List<Line> linesFor(Engine engine, boolean given) {
    return lines.stream()
        .filter(line -> covers(engines, engine) && covers(line.engines, engine))
        .filter(line -> line.verb.equals("given") == given)
        .toList();
  }

  private static boolean covers(String engines, Engine engine) {
    return engines == null
        || (engines.equals("servers")
            ? engine != Engine.SQLITE
            : Engine.valueOf(engines.toUpperCase(Locale.ROOT)) == engine);
  }
}
