package io.rowgate.e2e.live;

import static io.rowgate.e2e.kit.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.RawClient;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Live results past their budgets. {@code -Dlive.scale=10} has the sizes of docs/limits.md. */
class LiveBoundsIT {
  private static final int SCALE = Integer.getInteger("live.scale", 1);
  private static final int QUERIES = 1000 * SCALE;
  private static final int ROWS = 100_000 * SCALE;

  @Test
  void aHugeTransactionPassesThroughManyQueries() {
    try (Database db = Engine.anyServer().newDatabase()) {
      db.sql(
          "CREATE TABLE digit(d INT PRIMARY KEY); INSERT INTO digit VALUES(0),(1),(2),(3),(4),(5),(6),(7),(8),(9)",
          "CREATE TABLE orders(id INT PRIMARY KEY, customer INT, total DECIMAL(9,2), note VARCHAR(60), KEY(customer))");
      try (Gateway gateway =
              Gateway.on(db).cached().jvm(SCALE == 1 ? "-Xmx64m" : "-Xmx256m").start();
          Following sum =
              Following.get(
                      gateway,
                      "{table:'orders',aggregate:[{fn:'count'},{fn:'sum',column:'total'}]}",
                      "")
                  .agrees()) {
        List<Following> streams =
            IntStream.range(0, QUERIES / 100)
                .mapToObj(
                    stream ->
                        Following.post(
                            gateway,
                            named(
                                100,
                                i ->
                                    "{table:'orders',where:{column:'customer',value:%d},order_by:{column:'id',desc:true},limit:20}"
                                        .formatted(100 * stream + i))))
                .toList();
        soon().until(() -> streams.stream().allMatch(each -> each.resultCount() == 100));
        db.sql(
            """
            INSERT INTO orders SELECT n, n%%%d, n%%997/4, REPEAT('x',50) FROM (
              SELECT a.d+10*b.d+100*c.d+1000*d.d+10000*e.d+100000*f.d AS n
              FROM digit a, digit b, digit c, digit d, digit e, digit f WHERE 100000*f.d<%d) numbers"""
                .formatted(QUERIES, ROWS));
        sum.agrees();
        assertThat(sum.events()).filteredOn(event -> event.has("rows")).hasSize(2);
        for (Following stream : streams) {
          soon()
              .until(
                  () ->
                      IntStream.range(0, 100)
                          .allMatch(i -> stream.result("q" + i).get("rows").size() == 20));
        }
        streams.get(0).agrees();
        streams.forEach(Following::close);
        assertThat(gateway.log()).doesNotContain("ERROR");
      }
    }
  }

  @Test
  void pastTheBudgetResultsRunAgainAndSlowClientsHoldUpNobody() {
    try (Database db = Engine.SQLITE.newDatabase()) {
      db.sql(
          """
          CREATE TABLE page(id INTEGER PRIMARY KEY, n INT, body TEXT);
          WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM s WHERE i<60)
          INSERT INTO page SELECT i, 0, hex(zeroblob(5000)) FROM s""");
      IntFunction<String> large =
          "{table:'page',where:{column:'id',op:'>',value:-%d},limit:50}"::formatted;
      try (Gateway gateway =
          Gateway.on(db)
              .cached()
              .set("/cache/max_bytes", 1_200_000)
              .set("/server/max_queries_per_caller", 250)
              .jvm("-Xmx64m")
              .start()) {
        List<RawClient> deaf =
            IntStream.range(0, 200)
                .mapToObj(i -> new RawClient(gateway).get(Following.pathOf(large.apply(100 + i))))
                .toList();
        try (Following live = Following.post(gateway, named(5, large))) {
          for (int n = 1; n <= 3; n++) {
            gateway
                .api("update", "{table:'page',set:{n:%d},where:{column:'id',value:7}}".formatted(n))
                .expect(200);
            live.agrees();
          }
          deaf.forEach(RawClient::close);
          soon().until(() -> gateway.metric("live_subscriptions") == 5);
          soon().until(() -> gateway.metric("live_bytes") <= 1_200_000);
          try (Following more =
                  Following.post(
                      gateway, named(100, i -> "{table:'page',columns:['id'],limit:1}"));
              Following yetMore =
                  Following.post(
                      gateway, named(100, i -> "{table:'page',columns:['id'],limit:1}"))) {
            String body = Json.of("{queries:" + named(100, large) + "}").toString();
            assertThat(gateway.http().post("/live", body).expect("429 too_many_streams").body())
                .contains("max_queries_per_caller");
            soon().until(() -> more.resultCount() + yetMore.resultCount() == 200);
          }
        }
        assertThat(gateway.log()).doesNotContain("ERROR");
      }
    }
  }

  @Test
  void whatAResultHoldsBesideItsPageNeitherCutsItNorHoldsUpOthers() {
    try (Database db = Engine.SQLITE.newDatabase()) {
      db.sql(
          """
          CREATE TABLE n(id INTEGER PRIMARY KEY); CREATE TABLE essay(id INTEGER PRIMARY KEY, body TEXT);
          CREATE TABLE file(id INTEGER PRIMARY KEY, body TEXT);
          WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM s WHERE i<1000) INSERT INTO n SELECT i FROM s;
          INSERT INTO essay SELECT id, hex(zeroblob(50000)) FROM n WHERE id<=30;
          INSERT INTO file VALUES(1,'a'),(2,'b'),(3,hex(zeroblob(2500000)))""");
      try (Gateway gateway =
          Gateway.on(db).cached().set("/cache/max_bytes", 1_200_000).jvm("-Xmx64m").start()) {
        Following.get(gateway, "{table:'essay',columns:['id'],order_by:{column:'body'}}", "")
            .agrees()
            .close();
        Following.get(gateway, "{table:'file',limit:1}", "").agrees().close();
        // The values that these link by would alone take several times the budget.
        IntFunction<String> linking =
            "{table:'n',limit:1000,include:{table:'n',as:'n%d',on:{id:'id'}}}"::formatted;
        try (Following live = Following.post(gateway, named(40, linking))) {
          soon().until(() -> live.resultCount() == 40);
          soon().until(() -> gateway.metric("live_bytes") <= 1_200_000);
        }
      }
    }
  }

  private static String named(int count, IntFunction<String> query) {
    return IntStream.range(0, count)
        .mapToObj(i -> "q" + i + ":" + query.apply(i))
        .collect(Collectors.joining(",", "{", "}"));
  }
}
