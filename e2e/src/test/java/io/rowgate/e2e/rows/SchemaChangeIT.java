package io.rowgate.e2e.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowgate.e2e.kit.Crowd;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Reply;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Schema changes show without a restart, with or without a feed, and spare the other tables. */
final class SchemaChangeIT {
  /** Three times the promised bound: the machine may be busy, and the cache's TTL is far longer. */
  private static final Duration SOON = Duration.ofSeconds(9);

  private static Rig rig;

  @BeforeAll
  static void start() {
    rig =
        new Rig(
            database -> {
              for (String table :
                  "bystander widened narrowed renamed relabelled dropped swapped keyed unkeyed"
                      .split(" ", -1)) {
                database.sql(
                    "CREATE TABLE %s(id INT PRIMARY KEY, a INT, b INT)".formatted(table),
                    "INSERT INTO %s VALUES(1,10,20)".formatted(table));
              }
              database.sql("CREATE UNIQUE INDEX only_a ON unkeyed(a)");
            });
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @Test
  void tablesAndColumnsComeAndGo() {
    onAll(
        target -> {
          for (String table : "widened narrowed renamed relabelled dropped".split(" ", -1)) {
            target.select(table, "id", 1).expect("[[1,10,20]]");
          }
          target.select("born", "id", 1).expect("400 unknown_table");
          target
              .database()
              .sql(
                  "ALTER TABLE widened ADD c INT DEFAULT 30",
                  "ALTER TABLE narrowed DROP COLUMN a",
                  "ALTER TABLE renamed RENAME TO newname",
                  "ALTER TABLE relabelled RENAME COLUMN a TO z",
                  "DROP TABLE dropped",
                  "CREATE TABLE born(id INT PRIMARY KEY)");

          becomes(target, "narrowed", "200 {columns:['id','b'],rows:[[1,20]]}");
          becomes(target, "relabelled", "200 {columns:['id','z','b'],rows:[[1,10,20]]}");
          becomes(target, "dropped", "400 unknown_table");
          becomes(target, "renamed", "400 unknown_table");
          becomes(target, "newname", "[[1,10,20]]");
          becomes(target, "widened", "200 {columns:['id','a','b','c'],rows:[[1,10,20,30]]}");
          becomes(target, "born", "[]");
          target.update("widened", "id", 1, "set:{c:31}").expect("200 {affected_rows:1}");
          target.update("narrowed", "id", 1, "set:{a:1}").expect("400 unknown_column");
          assertThat(target.gateway().http().get("/api/v1/schema").body()).contains("\"born\"");
        });
  }

  @Test
  void anOnlineSwapNeverPutsAValueUnderTheWrongColumn() {
    onAll(
        target -> {
          target.select("swapped", "id", 1).expect("[[1,10,20]]");
          target
              .database()
              .sql(
                  "CREATE TABLE ghost(id INT PRIMARY KEY, b INT, a INT)",
                  "INSERT INTO ghost VALUES(1,20,10)",
                  target.engine() == Engine.SQLITE
                      ? "BEGIN IMMEDIATE; DROP TABLE swapped; ALTER TABLE ghost RENAME TO swapped; COMMIT"
                      : "RENAME /* tool */ TABLE swapped TO retired, ghost TO swapped");
          becomes(target, "swapped", "200 {columns:['id','b','a'],rows:[[1,20,10]]}");
          target.update("swapped", "id", 1, "set:{a:11}").expect(200);
          target.select("swapped", "id", 1).expect("[[1,20,11]]");
        });
  }

  @Test
  void keysComeAndGoAndAWriteNeverTouchesTwoRows() {
    onAll(
        target -> {
          target.select("keyed", "a", 10).expect("400 not_a_key");
          target.update("unkeyed", "a", 10, "set:{b:20}").expect(200);
          target
              .database()
              .sql(
                  "CREATE UNIQUE INDEX new_a ON keyed(a)",
                  "DROP INDEX only_a" + (target.engine() == Engine.SQLITE ? "" : " ON unkeyed"),
                  "INSERT INTO unkeyed VALUES(2,10,20)");

          target.update("unkeyed", "a", 10, "set:{b:21}");
          assertThat(target.database().value("SELECT SUM(b) FROM unkeyed")).isIn("40", "41");
          soon(() -> target.select("unkeyed", "a", 10).expect("400 not_a_key"));
          soon(() -> target.select("keyed", "a", 10).expect("[[1,10,20]]"));
        });
  }

  private static void onAll(Consumer<Target> test) {
    Crowd.run(rig.targets().size(), i -> test.accept(rig.targets().get(i)));
  }

  /** Until the change shows, the table may only answer as it did before, and others as always. */
  private static void becomes(Target target, String table, String expected) {
    soon(
        () -> {
          Reply reply = target.select(table, "id", 1);
          Reply other = target.update("bystander", "id", 1, "increment:{a:1}");
          if (other.status() != 200 || reply.status() >= 500 || isMislabelled(reply)) {
            throw new IllegalStateException(target + " gave " + reply + " and " + other);
          }
          reply.expect(expected);
        });
  }

  private static boolean isMislabelled(Reply reply) {
    var body = reply.json();
    for (int i = 0; i < body.at("/rows/0").size(); i++) {
      String column = body.get("columns").get(i).asText();
      String value = body.at("/rows/0").get(i).asText();
      if ((column.equals("a") && !value.equals("10"))
          || (column.equals("b") && !value.equals("20"))) {
        return true;
      }
    }
    return false;
  }

  private static void soon(Runnable check) {
    await().pollInSameThread().pollDelay(Duration.ZERO).atMost(SOON).untilAsserted(check::run);
  }
}
