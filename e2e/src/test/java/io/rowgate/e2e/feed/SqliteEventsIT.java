package io.rowgate.e2e.feed;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.RawClient;
import io.rowgate.e2e.kit.RawRequests;
import io.rowgate.e2e.kit.ValueCase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Tests that write around the gateway come last, since each such commit resets every stream. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SqliteEventsIT {
  private static final int LATE = Order.DEFAULT + 1;
  private static final List<ValueCase> VALUES = ValueCase.of(Engine.SQLITE);
  private static Database database;
  private static Gateway gateway;

  @BeforeAll
  static void start() {
    database =
        Engine.SQLITE
            .newDatabase()
            .sql(
                """
                CREATE TABLE t(id INTEGER PRIMARY KEY, n INT DEFAULT 9, twice INT AS (n * 2));
                CREATE TABLE outside(id INTEGER PRIMARY KEY);
                """);
    for (ValueCase value : VALUES) {
      value.create(database);
      value.insert(database);
    }
    var off = Engine.SQLITE.newDatabase().sql("CREATE TABLE unfed(id INT)").datasource("off");
    gateway =
        Gateway.on(database)
            .datasource(off)
            .set("/datasources/0/default", true)
            .set("/datasources/1/feed/enabled", false)
            .start();
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void onlyCommittedChangesAreSentAndAsStored() {
    try (Events events = gateway.events("tables=t").ready()) {
      String insert = "{op:'insert',table:'t',values:{id:5}}";
      gateway.api("batch", "{operations:[" + insert + "," + insert + "]}").expect(409);
      gateway.api("insert", "{table:'t',values:{id:1}}").expect(201);
      gateway.api("update", "{table:'t',set:{n:9},where:{column:'id',value:1}}").expect(200);
      gateway.api("update", "{table:'t',increment:{n:1},where:{column:'id',value:1}}").expect(200);
      events.expect("insert", "{new_value:{id:1,n:9,twice:18}}");
      events.expect("update", "{new_value:{id:1,n:10,twice:20}}");
    }
  }

  @Test
  void hardValuesReadTheSameInSnapshotsAndEvents() {
    for (ValueCase value : VALUES) {
      try (Events events = gateway.events("snapshot=true&tables=" + value.table())) {
        JsonNode held = events.next().json().at("/new_value/v");
        assertThat(value.matches(held)).as("%s: %s", value, held).isTrue();
        events.ready();
        gateway.api("delete", "{table:'" + value.table() + "',where:{column:'id',value:1}}");
        assertThat(events.next().json().at("/old_value/v")).isEqualTo(held);
      }
    }
  }

  /** By default nginx speaks HTTP/1.0 to the server behind it. */
  @Test
  void aStreamHasChunksOnlyWhereItsVersionOfHttpDoes() {
    String request = RawRequests.get("/events?tables=t");
    try (RawClient chunked = new RawClient(gateway).send(request);
        RawClient plain = new RawClient(gateway).send(request.replace("HTTP/1.1", "HTTP/1.0"))) {
      chunked.until("\"ready\"");
      chunked.until("\r\n");
      plain.until("\"ready\"");
      gateway.api("insert", "{table:'t',values:{id:77}}").expect(201);

      String chunks = chunked.until("\"insert\"") + chunked.until("\r\n");
      List<String> parts = List.of(chunks.split("\r\n"));
      for (int i = 0; i < parts.size(); i += 2) {
        assertThat(parts.get(i + 1)).hasSize(Integer.parseInt(parts.get(i), 16));
      }
      assertThat(plain.until("\"insert\"") + plain.until("\n\n")).doesNotContain("\r");
    }
  }

  @Test
  void aFeedThatIsOffSaysWhy() {
    gateway.http().get("/events?datasource=off").expect("409 feed_off feed.enabled");
  }

  @Test
  @Order(LATE)
  void anotherProcessesCommitGivesAReset() {
    try (Events events = gateway.events("tables=outside&snapshot=true").ready()) {
      database.sql("INSERT INTO outside VALUES(1)");
      events.expect("reset", "{tables:['outside'],reason:'outside_write'}");
      events.expect("snapshot", "{key:{id:1}}");
    }
  }

  @Test
  @Order(LATE + 1)
  void newAndDroppedTablesAreNamed() {
    try (Events events = gateway.events("").ready()) {
      database.sql("BEGIN; DROP TABLE outside; CREATE TABLE fresh(id INTEGER PRIMARY KEY); COMMIT");
      assertThat(events.expect("reset", "{}").text()).contains("\"outside\"", "\"fresh\"");
      gateway.api("insert", "{table:'fresh',values:{id:1}}").expect(201);
      List<Events.Event> rest = events.until("insert");
      rest.get(rest.size() - 1).expect("insert", "{table:'fresh'}");
    }
  }

  @Test
  @Order(LATE + 1)
  void droppedTablesAreNamedThoughTheirShapesAreTooLargeToKeep() {
    String columns = IntStream.range(0, 1000).mapToObj(i -> "c" + i).collect(joining(","));
    List<String> wide = IntStream.range(0, 10).mapToObj(i -> "wide" + i).toList();
    try (Events events = gateway.events("").ready()) {
      for (String change : List.of("CREATE TABLE %s(" + columns + ");", "DROP TABLE %s;")) {
        database.sql(wide.stream().map(change::formatted).collect(joining("", "BEGIN;", "COMMIT")));
        gateway.api("insert", "{table:'t',values:{n:1}}").expect(201);
        assertThat(events.until("insert").stream().map(Events.Event::text).collect(joining()))
            .contains(wide);
      }
    }
  }

  @Test
  @Order(LATE + 2)
  void aShutdownEndsStreamsAndARestartGivesAReset() {
    try (Events before = gateway.events("tables=t").ready()) {
      gateway.process().terminate();
      assertThat(before.poll()).isNull();
      assertThat(before.wasCut()).isFalse();
      gateway.restart();
      try (Events after = gateway.events("tables=t&last_event_id=" + before.lastId())) {
        after.expect("reset", "{tables:['t'],reason:'history_lost'}");
        after.ready();
      }
    }
  }
}
