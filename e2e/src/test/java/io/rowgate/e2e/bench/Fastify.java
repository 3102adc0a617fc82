package io.rowgate.e2e.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowgate.e2e.bench.Load.Exchange;
import io.rowgate.e2e.bench.Load.Keys;
import io.rowgate.e2e.bench.Table.Column;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Scratch;
import java.util.List;
import java.util.Map;

/** A hand-written service for one table, and the loads in its API. */
record Fastify(Engine engine, Table table, Cores cores) implements Service {
  Fastify(Engine engine, Table table) {
    this(engine, table, Cores.SERVER);
  }

  @Override
  public String label() {
    return engine == Engine.SQLITE ? "Fastify + better-sqlite3" : "Fastify + mysql2";
  }

  @Override
  public int leastWarmUp() {
    return 4;
  }

  @Override
  public Running start(Site site) {
    ObjectNode setup = Json.object().put("table", table.name());
    setup.set("database", site.database(engine).datasource("main"));
    var columns = setup.putObject("columns");
    table
        .columns()
        .forEach(column -> columns.put(column.name(), column.isText() ? "string" : "integer"));
    columns.put("score", "integer");
    setup.set("key", Json.tree(table.key().stream().map(Column::name).toList()));
    var inserted = setup.putArray("insert");
    table.inserted().forEach(column -> inserted.add(column.name()));
    inserted.add("score");
    int port = Scratch.freePort();
    var process =
        cores().start(Map.of("NODE_ENV", "production"), "node", Peers.fastify(), port, setup);
    return new Running(this, site, port, List.of(Peers.listening(process, port)));
  }

  Load select() {
    return new Load(table, new Exchange("GET", row(), "", rowStart()));
  }

  Load range() {
    return new Load(
        table, new Exchange("GET", "/" + table.name() + "?from={key}", "", "[" + rowStart()));
  }

  Load update() {
    return write("PATCH", row(), "{\"score\":{serial}}").raising(Requests.UPDATED);
  }

  Load increment() {
    return write("POST", Requests.firstRow(row()) + "/increment", "{\"score\":1}")
        .raising("SUM(score)");
  }

  Load insert() {
    return write("POST", "/" + table.name(), Requests.values(table)).raising("COUNT(*)");
  }

  Load delete() {
    return new Load(table, new Exchange("DELETE", row(), "", Requests.ONE_ROW))
        .raising("-COUNT(*)")
        .keys(Keys.EACH);
  }

  private Load write(String method, String path, String body) {
    return new Load(table, new Exchange(method, path, body, Requests.ONE_ROW))
        .header("Content-Type", "application/json");
  }

  private String row() {
    return "/" + table.name() + "/" + Table.join(table.key(), Column::plain, "/");
  }

  private String rowStart() {
    return "{" + Table.join(table.columns(), Column::member, ",") + ",";
  }
}
