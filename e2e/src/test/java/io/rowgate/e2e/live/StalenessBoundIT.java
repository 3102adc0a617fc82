package io.rowgate.e2e.live;

import static io.rowgate.e2e.kit.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Relay;
import io.rowgate.e2e.queries.LiveStream;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * The bound on how far a live result is behind. A stalled node can send nothing, so no clock says
 * when a status is due. A second query of the stream does: once it shows markers that were written
 * after the bound had passed, the node has had its turn. A stall only makes the check more lenient.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StalenessBoundIT {
  private static final Duration BOUND = Duration.ofSeconds(1);

  /** How often a node looks for results that are late, at the least. */
  private static final Duration TICK = BOUND.dividedBy(5);

  private static Database db;
  private static Relay relay;
  private static Gateway gateway;
  private static int markers;

  @BeforeAll
  static void start() {
    db =
        Engine.anyServer()
            .newDatabase()
            .sql(
                """
                CREATE TABLE t(id INT PRIMARY KEY, n INT); INSERT INTO t VALUES(1, 0);
                CREATE TABLE other(id INT PRIMARY KEY); INSERT INTO other VALUES(1);
                CREATE TABLE marker(id INT PRIMARY KEY, n INT); INSERT INTO marker VALUES(1, 0);
                CREATE VIEW polled_marker AS SELECT * FROM marker""");
    relay = new Relay(db.server().port());
    gateway =
        Gateway.on(db)
            .through(relay)
            .set("/datasources/0/views", List.of("polled_marker"))
            .set("/cache/max_staleness_ms", BOUND.toMillis())
            .start();
  }

  @AfterEach
  void thaw() {
    relay.resume();
  }

  @AfterAll
  static void stop() {
    gateway.close();
    relay.close();
    db.close();
  }

  @Test
  @Order(1)
  void aResultWhoseFeedHasStoppedIsNotLivePastTheBound() throws InterruptedException {
    try (LiveStream live = follow("{table:'t',columns:['n']}", "polled_marker")) {
      relay.freezeReplicas();
      db.sql("UPDATE t SET n=1");
      assertCurrentOrNotLive(live, 1, Instant.now().plus(BOUND));
    }
  }

  /** It comes second, since a node that is warm leaves less to allow for the query's own time. */
  @Test
  @Order(2)
  void aLateFeedAndALateRunShareOneBound() throws Exception {
    String runAgain = "{table:'t',columns:['n'],include:[{table:'other',on:{id:'id'}}]}";
    try (Connection holder = db.connect()) {
      follow("{table:'t',columns:['n'],include:[{table:'marker',on:{id:'id'}}]}", "marker").close();
      Instant subscribed = Instant.now();
      try (LiveStream live = follow(runAgain, "marker")) {
        Database.execute(holder, "LOCK TABLES other WRITE");
        Duration longestRun = Duration.between(subscribed, Instant.now());
        relay.freezeReplicas();
        db.sql("UPDATE t SET n=2");
        Instant due = Instant.now().plus(BOUND).plus(longestRun.multipliedBy(2));
        // Too short for the feed to count as behind.
        Thread.sleep(BOUND.toMillis() / 2);
        relay.resume();
        assertCurrentOrNotLive(live, 2, due);
      }
    }
  }

  private static LiveStream follow(String query, String markerTable) {
    JsonNode marker = Json.of("{table:'" + markerTable + "',columns:['n']}");
    LiveStream live = LiveStream.of(gateway.http(), List.of(Json.of(query), marker), false);
    assertThat(live.faults()).isEmpty();
    soon().until(() -> !live.current(0).isMissingNode() && !live.current(1).isMissingNode());
    return live;
  }

  private static void assertCurrentOrNotLive(LiveStream live, int n, Instant due)
      throws InterruptedException {
    Thread.sleep(Math.max(0, Duration.between(Instant.now(), due.plus(TICK)).toMillis() + 1));
    // The first may be sent early in the very turn that finds the result late.
    for (int i = 0; i < 2; i++) {
      db.sql("UPDATE marker SET n=" + ++markers);
      soon().until(() -> live.results(1).stream().anyMatch(each -> nIn(each.json()) == markers));
    }
    JsonNode shown = live.current(0);
    assertThat(shown.isMissingNode() || nIn(shown) == n).as("%s is shown as live", shown).isTrue();
  }

  private static int nIn(JsonNode result) {
    return result.at("/rows/0/0").asInt();
  }
}
