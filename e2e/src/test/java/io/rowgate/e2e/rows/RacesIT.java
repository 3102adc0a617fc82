package io.rowgate.e2e.rows;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Crowd;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Reply;
import io.rowgate.e2e.rows.Target.Caching;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Requests that arrive together share queries and commits, yet each keeps its own result. */
final class RacesIT {
  private static final int CLIENTS = 12;
  private static final int ROUNDS = 8;
  private static final int LISTED = 120;

  private static Rig rig;

  @BeforeAll
  static void start() {
    rig = new Rig(RacesIT::createTables);
  }

  private static void createTables(Database database) {
    boolean sqlite = database.engine() == Engine.SQLITE;
    String rows =
        IntStream.range(0, LISTED)
            .mapToObj(i -> "(%d,'name%d',%d)".formatted(i, i, i % 7))
            .collect(Collectors.joining(","));
    for (String table :
        List.of(
            "tally", "claim", "watched", "listed", "mixed", "bank", "doomed", "fixed", "made",
            "brim", "swept", "spelled")) {
      database.sql(
          "CREATE TABLE %s(id INT PRIMARY KEY, name VARCHAR(20) %s UNIQUE, n BIGINT CHECK(n >= 0))"
              .formatted(table, sqlite ? "COLLATE NOCASE" : ""));
      if (!table.equals("made")) {
        database.sql("INSERT INTO " + table + " VALUES" + rows);
      }
    }
    database.sql("CREATE TABLE paired(a INT, b VARCHAR(20), n BIGINT, PRIMARY KEY(a, b))");
    database.sql("INSERT INTO paired SELECT id % 4, name, 0 FROM fixed");
    database.sql(
        "CREATE TABLE serial(id INTEGER PRIMARY KEY %s, owner INT UNIQUE)"
            .formatted(sqlite ? "" : "AUTO_INCREMENT"));
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @TestFactory
  Stream<DynamicTest> noIncrementIsLostAndEachSeesItsOwnValue() {
    return rig.onEach(
        target -> {
          together(
              (client, round) ->
                  target
                      .update("tally", "id", 0, "increment:{n:1}")
                      .expect("200 {affected_rows:1}"));
          List<Reply> replies =
              together(
                  (client, round) ->
                      client % 2 == 0
                          ? target.update("tally", "id", 0, "increment:{n:1},returning:true")
                          : target.update(
                              "tally", "name", "'NAME0'", "increment:{n:1},returning:true"));
          int each = CLIENTS * ROUNDS;
          assertThat(replies.stream().map(RacesIT::n))
              .containsExactlyInAnyOrderElementsOf(
                  IntStream.rangeClosed(each + 1, 2 * each).boxed().toList());
          assertThat(n(target.select("tally", "id", 0))).isEqualTo(2 * each);
        });
  }

  @TestFactory
  Stream<DynamicTest> aConditionalUpdateHasOneWinner() {
    return rig.onEach(
        target -> {
          String claim = "set:{n:%d},if:[{column:'n',op:'<',value:100}]";
          List<Reply> replies =
              together(
                  (client, round) ->
                      target.update("claim", "id", round, claim.formatted(100 + client)));
          for (int round = 0; round < ROUNDS; round++) {
            int winner = n(target.select("claim", "id", round)) - 100;
            assertThat(winner).isNotNegative();
            for (int client = 0; client < CLIENTS; client++) {
              replies.get(client * ROUNDS + round).expect(client == winner ? 200 : 412);
            }
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> upsertsOfOneKeyMakeItOnce() {
    return rig.onEach(
        target -> {
          String upsert = "{table:'made',values:{id:%d,n:%d}}";
          assertThat(
                  together(
                      (client, round) -> target.api("upsert", upsert.formatted(round, client))))
              .allMatch(reply -> reply.status() == 200 || reply.status() == 201)
              .filteredOn(reply -> reply.status() == 201)
              .hasSize(ROUNDS);
        });
  }

  @TestFactory
  Stream<DynamicTest> deletesOfOneRowCountItOnce() {
    return rig.onEach(
        target -> {
          String delete = "{table:'doomed',where:{column:'id',value:%d}}";
          assertThat(
                  together(
                      (client, round) -> target.api("delete", delete.formatted(round)).expect(200)))
              .filteredOn(reply -> reply.json().get("affected_rows").intValue() == 1)
              .hasSize(ROUNDS);
        });
  }

  @TestFactory
  Stream<DynamicTest> mergedDeletesRemoveTheirOwnRowsAndNoOther() {
    String delete = "{table:'swept',where:{column:'name',value:'%s%d'}}";
    return rig.onEach(
        target -> {
          // Two clients ask for each row, in two spellings; the last two ask for none that exists.
          List<Reply> replies =
              together(
                  (client, round) -> {
                    int id = client < CLIENTS - 2 ? client / 2 * ROUNDS + round : -1;
                    return target
                        .api("delete", delete.formatted(client % 2 == 0 ? "name" : "NAME", id))
                        .expect(200);
                  });
          int gone = (CLIENTS / 2 - 1) * ROUNDS;
          assertThat(replies)
              .filteredOn(reply -> reply.json().get("affected_rows").intValue() == 1)
              .hasSize(gone);
          assertThat(target.database().query("SELECT MIN(id), COUNT(*) FROM swept"))
              .containsExactly(List.of("" + gone, "" + (LISTED - gone)));
          target.select("swept", "name", "'name0'").expect("[]");
        });
  }

  @TestFactory
  Stream<DynamicTest> mergedUpdatesByATextKeyCountEachSpelling() {
    return rig.onEach(
        target -> {
          together(
              (client, round) ->
                  target
                      .update(
                          "spelled",
                          "name",
                          (client % 2 == 0 ? "'name" : "'NAME") + client / 2 + "'",
                          "increment:{n:" + client + "}")
                      .expect("200 {affected_rows:1}"));
          for (int id = 0; id < CLIENTS / 2; id++) {
            assertThat(n(target.select("spelled", "id", id))).isEqualTo(id + (4 * id + 1) * ROUNDS);
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> mergedUpdatesByACompositeKeyGiveEachRowItsOwnValue() {
    String update =
        "{table:'paired',set:{n:%1$d},where:[{column:'a',value:%2$d},{column:'b',value:'name%1$d'}]}";
    return rig.onEach(
        target -> {
          together(
              (client, round) -> {
                int id = client * ROUNDS + round;
                return target
                    .api("update", update.formatted(id, id % 4))
                    .expect("200 {affected_rows:1}");
              });
          assertThat(target.database().query("SELECT id, p.n FROM fixed JOIN paired p ON b = name"))
              .hasSize(LISTED)
              .allMatch(
                  row ->
                      row.get(1)
                          .equals(
                              Integer.parseInt(row.get(0)) < CLIENTS * ROUNDS ? row.get(0) : "0"));
        });
  }

  @TestFactory
  Stream<DynamicTest> eachInsertLearnsItsOwnId() {
    return rig.onEach(
        target ->
            together(
                (client, round) -> {
                  int owner = client * ROUNDS + round;
                  String given = client % 4 == 0 ? ",id:" + (-1 - owner) : "";
                  var id =
                      target
                          .api(
                              "insert",
                              "{table:'serial',values:{owner:%d%s}}".formatted(owner, given))
                          .expect(201)
                          .json()
                          .get("inserted_id");
                  return target.select("serial", "id", id).expect("[[%s,%d]]".formatted(id, owner));
                }));
  }

  @TestFactory
  Stream<DynamicTest> aNeighboursErrorNeitherFailsNorUndoesAWrite() {
    return rig.onEach(
        target -> {
          together(
              (client, round) ->
                  switch (client % 6) {
                    case 0 ->
                        target
                            .api("insert", "{table:'mixed',values:{id:100}}")
                            .expect("409 duplicate_key");
                    case 1 ->
                        target
                            .update("mixed", "id", client, "set:{n:-1}")
                            .expect("400 check_failed");
                    case 2 ->
                        target
                            .update("mixed", "id", -1, "increment:{n:1}")
                            .expect("200 {affected_rows:0}");
                    case 3 ->
                        target
                            .api(
                                "insert",
                                "{table:'mixed',values:{id:%d}}".formatted(1000 * client + round))
                            .expect(201);
                    default ->
                        target
                            .update("mixed", "id", client, "increment:{n:1}")
                            .expect("200 {affected_rows:1}");
                  });
          for (int id = 0; id < CLIENTS; id++) {
            assertThat(n(target.select("mixed", "id", id)))
                .isEqualTo(id % 7 + (id % 6 > 3 ? ROUNDS : 0));
          }
          assertThat(target.database().value("SELECT COUNT(*) FROM mixed WHERE id > 999"))
              .isEqualTo("" + CLIENTS / 6 * ROUNDS);
        });
  }

  @TestFactory
  Stream<DynamicTest> anOverflowAmongIncrementsFailsAlone() {
    return rig.onEach(
        target -> {
          target.update("brim", "id", 0, "set:{n:" + Long.MAX_VALUE + "}").expect(200);
          together(
              (client, round) ->
                  target
                      .update("brim", "id", client, "increment:{n:1}")
                      .expect(client == 0 ? "400 out_of_range" : "200 {affected_rows:1}"));
          target.select("brim", "id", 0).expect("[[0,'name0'," + Long.MAX_VALUE + "]]");
          for (int id = 1; id < CLIENTS; id++) {
            assertThat(n(target.select("brim", "id", id))).isEqualTo(id % 7 + ROUNDS);
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> crossingBatchesApplyWholeOrNotAtAll() {
    String move = "{op:'update',table:'bank',increment:{n:%d},where:{column:'id',value:%d}}";
    return rig.onEach(
        target -> {
          List<Reply> replies =
              together(
                  (client, round) ->
                      target.api(
                          "batch",
                          "{operations:[%s,%s]}"
                              .formatted(
                                  move.formatted(1, client % 2 * 7),
                                  move.formatted(1, 7 - client % 2 * 7))));
          assertThat(replies)
              .allMatch(reply -> reply.status() == 200 || reply.code().equals("lock_timeout"));
          long applied = replies.stream().filter(reply -> reply.status() == 200).count();
          assertThat(applied).isPositive();
          assertThat(n(target.select("bank", "id", 0))).isEqualTo(applied);
          assertThat(n(target.select("bank", "id", 7))).isEqualTo(applied);
        });
  }

  @TestFactory
  Stream<DynamicTest> mergedReadsEachGetTheirOwnRow() {
    return rig.onEach(
        target ->
            together(
                (client, round) -> {
                  int id = (client * 13 + round * 29) % (LISTED + 20);
                  String rows = id < LISTED ? "[[%d,'name%d',%d]]".formatted(id, id, id % 7) : "[]";
                  return (client % 2 == 0
                          ? target.select("fixed", "id", id)
                          : target.select("fixed", "name", "'Name" + id + "'"))
                      .expect(rows);
                }));
  }

  @TestFactory
  Stream<DynamicTest> noReadIsOlderThanAnAcknowledgedWrite() {
    return rig.onEach(
        target -> target.caching() != Caching.UNCACHED,
        target -> {
          var acknowledged = new AtomicInteger();
          var done = new AtomicBoolean();
          Crowd.run(
              5,
              client -> {
                try {
                  while (!done.get() && acknowledged.get() < 60) {
                    int floor = acknowledged.get();
                    if (client == 0) {
                      String set = "set:{n:" + (floor + 1) + "}";
                      (floor % 2 == 0
                              ? target.update("watched", "id", 0, set)
                              : target.update("watched", "name", "'nAme0'", set))
                          .expect(200);
                      acknowledged.incrementAndGet();
                    } else {
                      assertThat(n(readWatched(target, client))).isGreaterThanOrEqualTo(floor);
                    }
                  }
                } finally {
                  done.set(true);
                }
              });
        });
  }

  private static Reply readWatched(Target target, int way) {
    return switch (way) {
      case 1 -> target.select("watched", "id", 0);
      case 2 -> target.select("watched", "name", "'name0'");
      case 3 -> target.select("watched", "name", "'NAME0'");
      default -> target.api("select-many", "{table:'watched',column:'id',values:[0,1]}");
    };
  }

  @TestFactory
  Stream<DynamicTest> pagesGiveEachUntouchedRowOnceWhileOthersComeAndGo() {
    return rig.onEach(
        target -> {
          target.api("query", "{table:'listed'}").expect("200 {row_count:100}");
          var turn = new AtomicInteger();
          Runnable churn =
              () -> {
                int i = turn.getAndIncrement();
                target
                    .api("delete", "{table:'listed',where:{column:'id',value:%d}}".formatted(i))
                    .expect(200);
                target
                    .api("insert", "{table:'listed',values:{id:%d,n:%d}}".formatted(-1 - i, i % 7))
                    .expect(201);
              };
          List<Integer> ids = Pages.ids(target, "listed", "n desc", 15, churn);
          assertThat(ids).containsAll(IntStream.range(turn.get(), LISTED).boxed().toList());
        });
  }

  private interface Turn {
    Reply take(int client, int round);
  }

  /** All replies, by client and then by round. */
  private static List<Reply> together(Turn turn) {
    return Crowd.collect(
            CLIENTS,
            client ->
                IntStream.range(0, ROUNDS).mapToObj(round -> turn.take(client, round)).toList())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private static int n(Reply reply) {
    return reply.expect(200).json().requiredAt("/rows/0/2").intValue();
  }
}
