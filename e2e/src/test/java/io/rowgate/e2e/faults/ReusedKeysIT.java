package io.rowgate.e2e.faults;

import static org.awaitility.Awaitility.await;

import io.rowgate.e2e.kit.Cluster;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Relay;
import io.rowgate.e2e.kit.Reply;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Promise 2 for a key that SQL has just taken from a cached row, and the feed has yet to tell. */
final class ReusedKeysIT {
  private static Database database;
  private static Relay relay;
  private static Cluster cluster;
  private static int tables;

  @BeforeAll
  static void start() {
    database = Engine.anyServer().newDatabase();
    relay = new Relay(database.server().port());
    cluster =
        Cluster.fixed(
            database, 2, setup -> setup.through(relay).set("/cache/max_staleness_ms", 60_000));
  }

  @AfterAll
  static void stop() {
    cluster.close();
    relay.close();
    database.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          DELETE FROM $               | insert | values:{id:1,name:'b',n:5}  | id   | 1
          DELETE FROM $               | insert | values:{name:'a',n:5}       | name | 'a'
          TRUNCATE $                  | insert | values:{name:'b',n:5}       | id   | 1
          DELETE FROM $ WHERE id=1    | update | where:{column:'id',value:2},set:{name:'a',n:5} | name | 'a'
          UPDATE $ SET id=9 WHERE id=1 | update | where:{column:'name',value:'a'},set:{n:5} | name | 'a'
          UPDATE $ SET id=9 WHERE id=1 | update | where:{column:'id',value:9},set:{n:5} | name | 'a'
          DELETE FROM $               | insert | values:{name:'A',n:5}       | name | 'a'
          DELETE FROM $               | insert | values:{n:5}                | name | 'a'
          DELETE FROM $ WHERE id=1    | update | where:{column:'id',value:2},set:{n:5},increment:{id:-1} | id | 1
          UPDATE $ SET name='y' WHERE id=1; UPDATE $ SET name='a' WHERE id=2 | update | where:{column:'id',value:2},set:{n:5} | name | 'a'
          """)
  void writeShowsByEveryKeyAndSpelling(
      String sql, String operation, String write, String column, String value) {
    String table = "t" + ++tables;
    database.sql(
        ("CREATE TABLE $(id INT AUTO_INCREMENT PRIMARY KEY, name CHAR(1) UNIQUE DEFAULT 'a', n INT);"
                + "INSERT INTO $ VALUES(1,'a',0),(2,'z',0)")
            .replace("$", table));
    String select =
        "{table:'%s',columns:['n'],where:{column:'%s',value:%s}}".formatted(table, column, value);
    double hits = cluster.metric("cache_hits_total");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () ->
                send("select", select).status() == 200
                    && cluster.metric("cache_hits_total") > hits);
    relay.freezeReplicas();
    try {
      database.sql(sql.replace("$", table));
      // A batch is served where it lands, which for some of these is not where the row is cached.
      send("batch", "{operations:[{op:'%s',table:'%s',%s}]}".formatted(operation, table, write))
          .expect(200);
      send("select", select).expect("[[5]]");
    } finally {
      relay.resume();
    }
  }

  @ParameterizedTest
  @MethodSource(Engine.ALL)
  void otherRowsStayCachedWhileTheFeedKeepsUp(Engine engine) {
    try (Database own = engine.newDatabase()) {
      own.sql(
          "CREATE TABLE t(id INT PRIMARY KEY, name CHAR(1) UNIQUE, n INT)",
          "INSERT INTO t VALUES(1,'a',0),(2,'z',0)");
      try (Gateway gateway = Gateway.on(own).cached().start()) {
        await().atMost(Duration.ofMinutes(1)).until(() -> hitsBetweenWrites(gateway, 20) == 20);
      }
    }
  }

  private static double hitsBetweenWrites(Gateway gateway, int reads) {
    double before = gateway.metric("cache_hits_total");
    for (int i = 0; i < reads; i++) {
      gateway.api("update", "{table:'t',where:{column:'id',value:2},increment:{n:1}}").expect(200);
      gateway.api("select", "{table:'t',where:{column:'name',value:'a'}}").expect("[[1,'a',0]]");
    }
    return gateway.metric("cache_hits_total") - before;
  }

  private static Reply send(String operation, String body) {
    return Client.send(cluster.node(0).http(), operation, Json.of(body)).join().reply();
  }
}
