package io.rowgate.e2e.cluster;

import io.rowgate.e2e.kit.Cluster;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Relay;
import io.rowgate.e2e.kit.Reply;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With the binary log held back, only a peer's message can take a row out of a node's cache. */
final class PeerInvalidationIT {
  private static final String REST = ", name VARCHAR(9) COLLATE utf8mb4_general_ci UNIQUE, n INT";

  private static Database database;
  private static Relay relay;
  private static Cluster cluster;

  @BeforeAll
  static void start() {
    database = Engine.anyServer().newDatabase();
    table("by_integer", "id INT PRIMARY KEY", "-7");
    table("by_unsigned", "id BIGINT UNSIGNED PRIMARY KEY", "18446744073709551615");
    table("by_decimal", "id DECIMAL(9,3) PRIMARY KEY", "1200");
    table("by_double", "id DOUBLE PRIMARY KEY", "2e23");
    table("by_text", "id VARCHAR(9) PRIMARY KEY", "'é🐙'");
    table("by_blob", "id VARBINARY(9) PRIMARY KEY", "x'00ff'");
    table("by_pair", "id INT, day DATE, PRIMARY KEY(id, day)", "1, '2025-01-02'");
    table("parent", "id INT PRIMARY KEY", "1");
    table(
        "child",
        "id INT PRIMARY KEY, FOREIGN KEY(id) REFERENCES parent(id) ON DELETE CASCADE",
        "1");
    relay = new Relay(database.server().port());
    cluster =
        Cluster.fixed(
            database, 2, node -> node.through(relay).set("/cache/max_staleness_ms", 30_000));
  }

  @AfterAll
  static void stop() {
    cluster.close();
    relay.close();
    database.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"integer", "unsigned", "decimal", "double", "text", "blob", "pair"})
  void anUpdateReachesARowCachedUnderAnotherKeyAndSpelling(String identity) {
    String table = "by_" + identity;
    String update = "{op:'update',table:'%s',set:{n:1},where:{column:'name',value:'ann'}}";
    afterWrite(table, update.formatted(table), read -> read.expect("[[1]]"));
  }

  @Test
  void aCascadeReachesTheChildRows() {
    String delete = "{op:'delete',table:'parent',where:{column:'id',value:1}}";
    afterWrite("child", delete, read -> read.expect("[]"));
  }

  /** Caches the table's row on its owner, writes on the other node, and reads again. */
  private static void afterWrite(String table, String operation, Consumer<Reply> check) {
    String read = "{table:'" + table + "',columns:['n'],where:{column:'name',value:'ÁNN'}}";
    int owner = cluster.node(0).api("select", read).status() == 307 ? 1 : 0;
    Gateway reader = cluster.node(owner);
    double hits = reader.metric("cache_hits_total");
    reader
        .process()
        .await(
            () -> {
              reader.api("select", read).expect("[[0]]");
              return reader.metric("cache_hits_total") > hits;
            });
    relay.freezeReplicas();
    try {
      cluster.node(1 - owner).api("batch", "{operations:[" + operation + "]}").expect(200);
      check.accept(reader.api("select", read));
    } finally {
      relay.resume();
    }
  }

  private static void table(String name, String key, String value) {
    database.sql(
        "CREATE TABLE " + name + "(" + key + REST + ")",
        "INSERT INTO " + name + " VALUES(" + value + ", 'ann', 0)");
  }
}
