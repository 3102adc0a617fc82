package io.rowgate.e2e.feed;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Gateway;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The rows that cascades and triggers change. A commit from outside resets all, so it comes last.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SqliteSideEffectsIT {
  private static Database database;
  private static Gateway gateway;

  @BeforeAll
  static void start() {
    String wide =
        IntStream.range(0, 250).mapToObj(i -> "c" + i + " DEFAULT " + i).collect(joining(","));
    database =
        Engine.SQLITE
            .newDatabase()
            .sql(
                """
                CREATE TABLE shelf(id INTEGER PRIMARY KEY);
                CREATE TABLE box(id INTEGER PRIMARY KEY, shelf REFERENCES shelf ON DELETE CASCADE,
                  r REAL, b BLOB, t TEXT);
                CREATE TABLE tag(id INTEGER PRIMARY KEY, box REFERENCES box ON DELETE SET NULL, %s);
                INSERT INTO shelf VALUES(1), (2), (3), (4), (5);
                INSERT INTO box VALUES(10, 1, 2, x'', 'é'), (20, 2, 0.5, x'00ff', ''), (30, 3, 0, 0, 0);
                INSERT INTO tag(id, box) VALUES(100, 10);
                WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 1050)
                  INSERT INTO box SELECT i, 4, 0, 0, hex(zeroblob(50000)) FROM n;
                INSERT INTO box VALUES(50, 5, 0, 0, printf('%%.30000000c', char(1)));

                CREATE TABLE doc(id INTEGER PRIMARY KEY, body TEXT, seen INT);
                CREATE TABLE audit(doc INT);
                CREATE VIRTUAL TABLE words USING fts5(body);
                CREATE TRIGGER audited AFTER INSERT ON doc BEGIN
                  INSERT INTO audit VALUES(new.id);
                  INSERT INTO words VALUES(new.body);
                  UPDATE doc SET seen = 1 WHERE id = new.id;
                END;

                CREATE TABLE handle(id INTEGER PRIMARY KEY, name TEXT UNIQUE ON CONFLICT REPLACE);
                INSERT INTO handle VALUES(1, 'ann');
                CREATE TABLE sale(id INTEGER PRIMARY KEY, item TEXT);
                CREATE TABLE latest(item TEXT PRIMARY KEY COLLATE NOCASE, sale INT) WITHOUT ROWID;
                CREATE TABLE earliest(item TEXT PRIMARY KEY, sale INT);
                CREATE TRIGGER noted AFTER INSERT ON sale BEGIN
                  INSERT OR IGNORE INTO earliest VALUES(new.item, new.id);
                  INSERT OR REPLACE INTO latest VALUES(new.item, new.id);
                END;

                CREATE TABLE team(id INTEGER PRIMARY KEY, moves INT);
                CREATE TABLE member(id INTEGER PRIMARY KEY, team REFERENCES team ON UPDATE CASCADE, old);
                CREATE TRIGGER counted AFTER UPDATE ON member BEGIN
                  UPDATE team SET moves = moves + 1 WHERE id = new.team;
                END;
                INSERT INTO team VALUES(1, 0);
                INSERT INTO member VALUES(1, 1, 0);
                """
                    .formatted(wide));
    gateway = Gateway.on(database).cached().start();
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void aCascadeGivesItsRowsAndEvictsNoOthers() {
    try (Events events = gateway.events("tables=shelf,box,tag").ready()) {
      String gone = "{table:'box',where:{column:'id',value:10}}";
      gateway.api("select", gone).expect(200);
      double flushes = gateway.metric("cache_flush_total", "reason=side_effect");
      String delete = "{op:'delete',table:'shelf',where:{column:'id',value:2}}";
      String duplicate = "{op:'insert',table:'shelf',values:{id:1}}";
      gateway.api("batch", "{operations:[" + delete + "," + duplicate + "]}").expect(409);
      gateway.api("delete", "{table:'shelf',where:{column:'id',value:1}}").expect(200);

      events.expect("delete", "{table:'shelf',key:{id:1}}");
      Events.Event tag = events.expect("update", "{table:'tag'}");
      assertThat(tag.text()).contains("\"box\":10,", "\"box\":null,", "\"c249\":249}");
      assertThat(events.expect("delete", "{table:'box'}").text())
          .contains("{\"id\":10,\"shelf\":1,\"r\":2.0,\"b\":\"\",\"t\":\"é\"}");
      gateway.api("select", gone).expect("[]");
      assertThat(gateway.metric("cache_flush_total", "reason=side_effect")).isEqualTo(flushes);
    }
  }

  /** One shelf has many rows. The other has one value, which as JSON would fill the heap. */
  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void aCascadeThatIsTooLargeIsAReset(int shelf) {
    try (Events events = gateway.events("tables=shelf,box").ready()) {
      gateway.api("delete", "{table:'shelf',where:{column:'id',value:" + shelf + "}}").expect(200);
      events.expect("delete", "{table:'shelf'}");
      events.expect("reset", "{tables:['box'],reason:'cascade'}");
    }
  }

  @Test
  void aTriggerGivesItsRowsAndResetsOnlyAVirtualTable() {
    try (Events events = gateway.events("tables=doc,audit,words").ready()) {
      gateway.api("insert", "{table:'doc',values:{id:1,body:'a'}}").expect(201);
      events.expect("insert", "{table:'doc',new_value:{id:1,body:'a',seen:1}}");
      events.expect("insert", "{table:'audit',new_value:{doc:1}}");
      events.expect("reset", "{tables:['words'],reason:'cascade'}");
    }
  }

  @Test
  void aRowThatIsReplacedIsDeletedAndOneThatIsSparedIsNot() {
    try (Events events = gateway.events("tables=handle,latest,earliest").ready()) {
      gateway.api("insert", "{table:'handle',values:{id:2,name:'ann'}}").expect(201);
      events.expect("delete", "{key:{id:1}}");
      events.expect("insert", "{key:{id:2}}");

      gateway.api("insert", "{table:'sale',values:{id:1,item:'a'}}").expect(201);
      events.expect("insert", "{table:'earliest'}");
      events.expect("insert", "{table:'latest'}");
      gateway.api("insert", "{table:'sale',values:{id:2,item:'a'}}").expect(201);
      events.expect("update", "{old_value:{item:'a',sale:1},new_value:{item:'a',sale:2}}");
      gateway.api("insert", "{table:'sale',values:{id:3,item:'A'}}").expect(201);
      events.expect("insert", "{table:'earliest'}");
      events.expect("delete", "{old_value:{item:'a',sale:2}}");
      events.expect("insert", "{new_value:{item:'A',sale:3}}");
    }
  }

  @Test
  void aRowThatItsOwnCascadeChangesEndsAsItIsStored() {
    try (Events events = gateway.events("tables=team").ready()) {
      gateway.api("update", "{table:'team',set:{id:2},where:{column:'id',value:1}}").expect(200);
      events.expect("delete", "{old_value:{id:1,moves:0}}");
      events.expect("insert", "{new_value:{id:2,moves:1}}");
    }
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void theyAreStillSeenAfterAnotherProcessHasRebuiltATable() {
    gateway.api("delete", "{table:'shelf',where:{column:'id',value:3}}").expect(200);
    database.sql("DROP TABLE tag; DROP TABLE box");
    gateway.api("insert", "{table:'shelf',values:{id:3}}").expect(201);
    database.sql(
        "CREATE TABLE box(id INTEGER PRIMARY KEY, shelf REFERENCES shelf ON DELETE CASCADE)",
        "INSERT INTO box VALUES(30, 3)");
    gateway.api("insert", "{table:'shelf',values:{id:5}}").expect(201);
    try (Events events = gateway.events("tables=box").ready()) {
      gateway.api("delete", "{table:'shelf',where:{column:'id',value:3}}").expect(200);
      events.expect("delete", "{old_value:{id:30,shelf:3}}");
    }
    assertThat(database.query("SELECT name FROM sqlite_schema WHERE name LIKE 'rowgate%'"))
        .isEmpty();
  }
}
