package io.rowgate.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Cluster;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Python;
import java.util.List;
import java.util.Map;

/** Concurrent SDK clients, whose every reply {@code history_load.py} checks. */
final class HistoryLoad implements AutoCloseable {
  private static final int ROUND = 60;

  private final Child process;
  private final Cluster cluster;
  private final Database database;

  HistoryLoad(Cluster cluster, Database database) {
    this.cluster = cluster;
    this.database = database;
    // A SQLite node's stream has no rows for the writes of the others.
    String check = database.engine() == Engine.SQLITE ? "counts" : "feed";
    process = Python.start(Map.of(), "history_load.py", cluster.seeds(), check);
  }

  /** A database with a row per id that a second key finds in any letter case. */
  static Database database(Engine engine) {
    String collation = engine == Engine.SQLITE ? "NOCASE" : "utf8mb4_general_ci";
    return engine
        .newDatabase()
        .sql(
            "CREATE TABLE accounts(id INT NOT NULL PRIMARY KEY, handle VARCHAR(20) COLLATE "
                + collation
                + " NOT NULL UNIQUE, version INT NOT NULL, write_id INT NOT NULL)");
  }

  /** Waits until the clients have made some more writes. */
  void awaitProgress() {
    long goal = writes() + ROUND;
    process.await(() -> writes() >= goal);
  }

  /** Waits until the running nodes agree, and each answers the clients from its cache. */
  void awaitSteadyState() {
    List<Gateway> running = cluster.nodes().stream().filter(n -> n.process().isAlive()).toList();
    Cluster.awaitWhole(running);
    for (Gateway node : running) {
      double hits = node.metric("cache_hits_total");
      process.await(() -> node.metric("cache_hits_total") > hits);
    }
    awaitProgress();
  }

  /** Stops the clients and fails if their history is wrong. */
  void check() {
    process.terminate();
    String summary = process.awaitSuccess();
    System.out.print(summary);
    assertThat(summary).contains("history is right");
  }

  @Override
  public void close() {
    process.close();
  }

  private long writes() {
    return Long.parseLong(database.value("SELECT COALESCE(SUM(version), 0) FROM accounts"));
  }
}
