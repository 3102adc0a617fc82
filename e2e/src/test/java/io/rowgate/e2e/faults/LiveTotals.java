package io.rowgate.e2e.faults;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.faults.Findings.Kind;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.queries.LiveStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Follows totals of some tables on every node. The feed keeps them up, so a restore that a node
 * misses stays in them, whatever is written later.
 */
final class LiveTotals implements AutoCloseable {
  private static final String QUERY =
      "{table:'%s',aggregate:[{fn:'count',as:'n'},{fn:'sum',column:'version',as:'versions'}]}";

  private final Rig rig;
  private final List<Table> tables;
  private final List<LiveStream> streams = new ArrayList<>();

  LiveTotals(Rig rig, List<Table> tables) {
    this.rig = rig;
    this.tables = tables;
    List<JsonNode> queries = tables.stream().map(t -> Json.of(QUERY.formatted(t.name()))).toList();
    for (Gateway node : rig.nodes()) {
      Clock.require("to take live queries", () -> subscribe(node, queries));
    }
  }

  /** Call while nobody writes. */
  void check(Findings findings) {
    for (LiveStream stream : streams) {
      for (int i = 0; i < tables.size(); i++) {
        int query = i;
        Table table = tables.get(i);
        if (!Clock.eventually(() -> stream.current(query).path("rows").equals(stored(table)))) {
          findings.add(
              Kind.STALE_RESULT,
              "After a restore, the totals of %s stay at %s, not %s"
                  .formatted(table.name(), stream.current(query), stored(table)));
          return;
        }
        findings.count("live totals checked after a restore", 1);
      }
    }
  }

  @Override
  public void close() {
    streams.forEach(LiveStream::close);
  }

  private boolean subscribe(Gateway node, List<JsonNode> queries) {
    LiveStream stream = LiveStream.of(node.http(), queries, false);
    if (stream.status() != 200) {
      stream.close();
      return false;
    }
    streams.add(stream);
    return true;
  }

  private JsonNode stored(Table table) {
    List<String> row =
        rig.database().query("SELECT COUNT(*), SUM(version) FROM " + table.name()).get(0);
    return Json.parse("[" + row + "]");
  }
}
