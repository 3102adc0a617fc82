package io.rowgate.e2e.auth;

import static io.rowgate.e2e.auth.Workspace.byId;
import static io.rowgate.e2e.auth.Workspace.request;
import static io.rowgate.e2e.auth.Workspace.values;
import static io.rowgate.e2e.kit.Waits.eventually;
import static io.rowgate.e2e.kit.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Cluster;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Reply;
import io.rowgate.e2e.kit.Setup;
import io.rowgate.e2e.kit.Tokens;
import io.rowgate.e2e.queries.LiveStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every operation against every kind of rule and grant, on each database. */
final class RuleKindsIT {
  private static final String KINDS = "io.rowgate.e2e.auth.RuleKindsIT#kinds";
  private static final String IDS = "columns:['id']";
  private static final String NO_ROW = "200 {affected_rows:0}";
  private static final String ONE_ROW = "200 {affected_rows:1}";

  /** The first has each rule in {@code rows}, and the second in {@code write_rows}. */
  private static final List<String> RULED_ROLES = List.of("owner", "author");

  static Stream<Arguments> kinds() {
    return Engine.all().stream()
        .flatMap(engine -> Stream.of(RuleKind.values()).map(kind -> Arguments.of(engine, kind)));
  }

  @AfterAll
  static void stop() {
    Workspace.stopAll();
  }

  private static String batch(String... operations) {
    return "{operations:" + List.of(operations) + "}";
  }

  private static LiveStream live(Http client, String... queries) {
    return LiveStream.of(client, Stream.of(queries).map(Json::of).toList(), false);
  }

  private static void awaitRows(LiveStream live, String... expected) {
    eventually(
        () -> {
          assertThat(live.faults()).isEmpty();
          for (int i = 0; i < expected.length; i++) {
            assertThat(live.current(i).path("rows").toString())
                .isEqualTo(Json.of(expected[i]).toString());
          }
        });
  }

  @Nested
  final class EveryOperation {
    @ParameterizedTest
    @MethodSource(KINDS)
    void liveResultsHoldOnlyTheCallersRows(Engine engine, RuleKind kind) {
      Workspace space = Workspace.on(engine).filled(kind);
      String table = kind.table();
      String[] queries = {
        request(table, IDS),
        request(table, "aggregate:[{fn:'sum',column:'n',as:'s'}]"),
        request("shelves", "include:[" + request(table, IDS) + "]")
      };
      try (LiveStream owner = live(space.ann("owner"), queries);
          LiveStream author = live(space.ann("author"), queries)) {
        awaitRows(owner, "[[1],[5]]", "[[6]]", "[[1,[{id:1},{id:5}]]]");
        awaitRows(author, "[[1],[2],[3],[4],[5]]", "[[15]]");
        space
            .admin()
            .api(
                "batch",
                batch(
                    byId(table, 1, "op:'update',set:{k:" + kind.alike + ",n:100}"),
                    byId(table, 2, "op:'update',set:{k:" + kind.own + "}"),
                    values(table, "id:6,n:100,shelf:1,k:" + kind.others, "op:'insert'")))
            .expect(200);
        awaitRows(owner, "[[2],[5]]", "[[7]]", "[[1,[{id:2},{id:5}]]]");
        awaitRows(author, "[[1],[2],[3],[4],[5],[6]]", "[[214]]");
        assertThat(owner.results(0))
            .extracting(result -> result.json().get("rows").toString())
            .containsOnly("[[1],[5]]", "[[2],[5]]");
      }
    }

    @ParameterizedTest
    @MethodSource(KINDS)
    void readsByKeyGiveOnlyTheCallersRowsCachedOrNot(Engine engine, RuleKind kind) {
      Workspace space = Workspace.on(engine).filled(kind);
      Http ann = space.ann("owner");
      String all = request(kind.table(), "column:'id',values:[1,2,3,4,5,6]", IDS);
      ann.api("select-many", all.replace("}", ",fresh:true}")).expect("[[1],[5]]");
      Workspace.awaitHits(
          space.admin(),
          5,
          () -> space.ann("author").api("select-many", all).expect("[[1],[2],[3],[4],[5]]"));
      Workspace.awaitHits(space.admin(), 2, () -> ann.api("select-many", all).expect("[[1],[5]]"));
      for (int id = 1; id <= 6; id++) {
        String expected = id == 1 || id == 5 ? "[[" + id + "]]" : "[]";
        ann.api("select", byId(kind.table(), id, IDS)).expect(expected);
        ann.api("select", byId(kind.table(), id, IDS, "fresh:true")).expect(expected);
      }
      space
          .holder("role:'owner',sub:'bob',teams:['green'],projects:2")
          .api("select-many", all)
          .expect("[[2]]");
      space
          .holder("role:'owner',sub:'eve',teams:[],projects:[]")
          .api("select-many", all)
          .expect("[]");
      space.holder("role:'owner'").api("select-many", all).expect("403 forbidden claim");
    }

    @ParameterizedTest
    @MethodSource(KINDS)
    void queriesSeeOnlyTheCallersRows(Engine engine, RuleKind kind) {
      Workspace space = Workspace.on(engine).filled(kind);
      Http ann = space.ann("owner");
      String table = kind.table();
      ann.api("query", request(table, IDS, "count:true")).expect("200 {rows:[[1],[5]],total:2}");
      String sum = "aggregate:[{fn:'count',as:'c'},{fn:'sum',column:'n',as:'s'}]";
      ann.api("query", request(table, sum)).expect("[[2,6]]");
      ann.api("query", request(table, "group_by:['shelf']", sum)).expect("[[1,2,6]]");
      space.ann("author").api("query", request(table, sum)).expect("[[5,15]]");

      String include = "include:[" + request(table, IDS) + "]";
      ann.api("query", request("shelves", include)).expect("[[1,[{id:1},{id:5}]]]");
      ann.api("select", byId("shelves", 1, include)).expect("[[1,[{id:1},{id:5}]]]");
      ann.api("select", byId("shelves", 1, "include:[" + request(table, sum) + "]"))
          .expect("[[1,{c:2,s:6}]]");
      ann.api("query", request(kind.childTable(), IDS, include))
          .expect("[[1,{id:1}],[2,null],[3,null],[4,null],[5,{id:5}]]");
      ann.api(
              "select-many",
              request(table, "column:'id',values:[1,2]", IDS, "include:[{table:'shelves'}]"))
          .expect("[[1,{id:1}]]");

      String exists = "{exists:{table:'" + table + "'}}";
      ann.api("query", request(kind.childTable(), IDS, "where:[" + exists + "]"))
          .expect("[[1],[5]]");
      ann.api("query", request(kind.childTable(), IDS, "where:[{not:" + exists + "}]"))
          .expect("[[2],[3],[4]]");
      ann.api("delete", byId(kind.childTable(), 2, "if:[" + exists + "]")).expect(412);
      ann.api("delete", byId(kind.childTable(), 1, "if:[" + exists + "]")).expect(ONE_ROW);
    }

    @ParameterizedTest
    @MethodSource(KINDS)
    void noWriteReachesAnothersRowOrGivesOneAway(Engine engine, RuleKind kind) {
      Workspace space = Workspace.on(engine).filled(kind);
      String table = kind.table();
      String stored = "SELECT * FROM " + table + " ORDER BY id";
      var before = space.database().query(stored);
      for (String role : RULED_ROLES) {
        Http ann = space.ann(role);
        for (int id = 2; id <= 4; id++) {
          ann.api("update", byId(table, id, "set:{k:" + kind.own + "}")).expect(NO_ROW);
          ann.api("update", byId(table, id, "increment:{n:1}", "returning:true")).expect("[]");
          ann.api("delete", byId(table, id, "if:[{column:'n',op:'=',value:99}]")).expect(NO_ROW);
          ann.api("upsert", values(table, "id:" + id + ",k:" + kind.own))
              .expect("409 duplicate_key");
          ann.api(
                  "batch",
                  batch(byId(table, id, "op:'delete'"), byId(table, id, "op:'update',set:{n:0}")))
              .expect("200 {results:[{affected_rows:0},{affected_rows:0}]}");
        }
        for (String value : List.of(kind.others, kind.alike, "null")) {
          boolean lacksParent =
              kind == RuleKind.CHILD && role.equals("owner") && !value.equals("null");
          String refusal = lacksParent ? "409 foreign_key 'k'" : "403 forbidden 'k'";
          ann.api("insert", values(table, "id:9,k:" + value)).expect(refusal);
          ann.api("upsert", values(table, "id:9,k:" + value)).expect(refusal);
          ann.api("upsert", values(table, "id:1,k:" + value)).expect(refusal);
          ann.api("update", byId(table, 1, "set:{k:" + value + "}")).expect(refusal);
          ann.api(
                  "batch",
                  batch(
                      byId(table, 1, "op:'update',set:{n:0}"),
                      values(table, "id:9,k:" + value, "op:'insert'")))
              .expect(refusal);
        }
        ann.api("update", byId(table, 2, "set:{n:0}", "must_match:true")).expect(412);
        ann.api("update", byId(table, 1, "increment:{k:1}")).expect("403 forbidden 'k'");
        if (kind != RuleKind.CLAIM) {
          ann.api("insert", values(table, "id:9")).expect("403 forbidden must give 'k'");
        }
        space
            .holder("role:'" + role + "'")
            .api("delete", byId(table, 1))
            .expect("403 forbidden claim");
      }
      assertThat(space.database().query(stored)).isEqualTo(before);
      space.holder("role:'author'").api("select", byId(table, 2, IDS)).expect("[[2]]");
    }

    @ParameterizedTest
    @MethodSource(KINDS)
    void aCallerWritesItsOwnRows(Engine engine, RuleKind kind) {
      Workspace space = Workspace.on(engine).filled(kind);
      String table = kind.table();
      for (String role : RULED_ROLES) {
        Http ann = space.ann(role);
        ann.api("insert", values(table, "id:10,k:" + kind.own, "returning:true"))
            .expect("201 {rows:[[10," + kind.own + ",null,null]]}");
        ann.api("upsert", values(table, "id:11,k:" + kind.ownToo)).expect(201);
        ann.api("upsert", values(table, "id:11,n:5")).expect(ONE_ROW);
        ann.api("update", byId(table, 10, "set:{k:" + kind.ownToo + "}")).expect(ONE_ROW);
        ann.api("update", byId(table, 11, "increment:{n:2}", "returning:true"))
            .expect("[[11," + kind.ownToo + ",7,null]]");
        ann.api(
                "batch",
                batch(
                    values(table, "id:12,k:" + kind.own, "op:'insert'"),
                    byId(table, 12, "op:'delete'"),
                    byId(table, 11, "op:'delete'")))
            .expect("200 {results:[{affected_rows:1},{affected_rows:1},{affected_rows:1}]}");
        ann.api("delete", byId(table, 10, "returning:true"))
            .expect("[[10," + kind.ownToo + ",null,null]]");
      }
    }

    @ParameterizedTest
    @MethodSource(KINDS)
    void anothersRowIsNoParent(Engine engine, RuleKind kind) {
      Workspace space = Workspace.on(engine).filled(kind);
      Http ann = space.ann("owner");
      String child = kind.childTable();
      String missing =
          ann.api("insert", values(child, "id:9,parent:404")).expect("409 foreign_key").body();
      for (int id = 2; id <= 4; id++) {
        assertThat(
                Stream.of(
                        ann.api("insert", values(child, "id:9,parent:" + id)),
                        ann.api("upsert", values(child, "id:1,parent:" + id)),
                        ann.api("update", byId(child, 1, "set:{parent:" + id + "}")))
                    .map(Reply::body))
            .containsOnly(missing);
      }
      ann.api("insert", values(child, "id:9,parent:5")).expect(201);
      space.ann("author").api("update", byId(child, 9, "set:{parent:2}")).expect(ONE_ROW);
    }

    @ParameterizedTest
    @MethodSource(KINDS)
    void eventsShowOnlyTheCallersRowsOrPointToLive(Engine engine, RuleKind kind) {
      Workspace space = Workspace.on(engine).filled(kind);
      Http ann = space.ann("owner");
      String table = kind.table();
      if (kind.looksUp()) {
        ann.get("/events?tables=" + table).expect("403 forbidden /live");
        ann.get("/events?snapshot=true&tables=shelves," + table).expect("403 forbidden /live");
      }
      space.ann("author").events("tables=" + table).ready().close();
      try (Events events = ann.events("snapshot=true")) {
        List<Events.Event> seen = events.until("ready");
        for (int id = 1; id <= 5; id++) {
          space.admin().api("update", byId(table, id, "set:{n:77}")).expect(ONE_ROW);
        }
        space.admin().api("insert", values(kind.childTable(), "id:77")).expect(201);
        seen.addAll(
            events.until(
                event ->
                    event.json().at("/key/id").asInt() == 77
                        && event.type().equals("insert")
                        && event.json().path("table").asText().equals(kind.childTable())));
        List<Events.Event> ofTable =
            seen.stream().filter(event -> event.text().contains('"' + table + '"')).toList();
        if (kind.looksUp()) {
          assertThat(ofTable).isEmpty();
          return;
        }
        assertThat(ofTable.stream().filter(event -> event.type().equals("snapshot")))
            .extracting(event -> event.json().at("/key/id").asInt())
            .containsExactly(1, 5);
        assertThat(ofTable.stream().filter(event -> event.json().at("/new_value/n").asInt() == 77))
            .extracting(event -> event.json().at("/key/id").asInt())
            .endsWith(1, 5)
            .containsOnly(1, 5);
      }
    }
  }

  @Nested
  final class Grants {
    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void eachGrantAllowsOneOperationAndAnUpsertNeedsTheOneThatItDoes(Engine engine) {
      Workspace space = Workspace.on(engine);
      Http inserter = space.ann("inserter");
      Http updater = space.ann("updater");
      Http deleter = space.ann("deleter");
      String first = values("people", "id:1,name:'a'");
      String[] upserts =
          IntStream.of(2, 3)
              .mapToObj(id -> values("people", "id:" + id + ",name:'b'", "op:'upsert'"))
              .toArray(String[]::new);
      updater.api("insert", first).expect("403 forbidden insert into");
      updater.api("upsert", first).expect("403 forbidden insert into");
      updater.api("batch", batch(upserts)).expect("403 {index:0}");
      deleter.api("upsert", first).expect("403 forbidden");
      inserter.api("upsert", first).expect(201);
      inserter.api("batch", batch(upserts)).expect(200);
      inserter.api("batch", batch(upserts)).expect("403 {index:0}");
      inserter.api("upsert", first).expect("403 forbidden update");
      inserter.api("update", byId("people", 1, "set:{name:'c'}")).expect("403 forbidden update");
      inserter.api("select", byId("people", 1)).expect("403 forbidden read");
      updater.api("upsert", first).expect(ONE_ROW);
      updater.api("batch", batch(upserts)).expect(200);
      updater.api("update", byId("people", 1, "set:{name:'c'}")).expect(ONE_ROW);
      updater
          .api("batch", batch(upserts[0], byId("people", 1, "op:'delete'")))
          .expect("403 {index:1}");
      inserter.api("delete", byId("people", 1)).expect("403 forbidden delete from");
      IntStream.of(1, 2, 3)
          .forEach(id -> deleter.api("delete", byId("people", id)).expect(ONE_ROW));

      assertThat(deleter.get("/openapi.json").body())
          .contains("main.people.delete\"", "main.people.key\":")
          .doesNotContain("main.people.insert", "main.people.upsert", "main.people.update");
      Http key = space.gateway().http().bearer(Workspace.INSERTING_KEY);
      key.api("insert", values("people", "id:4,role:'admin'")).expect("403 forbidden read-only");
      key.api("insert", values("people", "id:4")).expect(201);
      key.api("delete", byId("people", 4)).expect("403 forbidden");
    }

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void aCustomerChecksOutAndGainsNothing(Engine engine) {
      Workspace space = Workspace.on(engine).filled(RuleKind.CLAIM).filled(RuleKind.CHILD);
      Http carl = space.holder("role:'customer',sub:'carl'");
      space.admin().api("insert", values("people", "id:20")).expect(201);
      for (String change :
          List.of("set:{role:'admin'}", "set:{role:null}", "increment:{level:1}")) {
        carl.api("update", byId("people", 20, change)).expect("403 forbidden read-only");
      }
      carl.api("upsert", values("people", "id:20,role:'admin'")).expect("403 forbidden 'role'");
      carl.api("update", byId("people", 20, "set:{name:'Carl'}", "returning:true"))
          .expect("[[20,'Carl','user',null]]");
      assertThat(
              carl.get("/openapi.json")
                  .json()
                  .at("/components/schemas/main.people.values")
                  .toString())
          .contains("name")
          .doesNotContain("role", "level");

      carl.api("insert", values("orders", "total:0")).expect("403 forbidden 'total'");
      carl.api("insert", values("orders", "id:99")).expect("403 forbidden 'id'");
      String line = values("t_child", "id:20,k:{ref:0,column:'id'}", "op:'insert'");
      carl.api("batch", batch(values("orders", "", "op:'insert'"), line)).expect(200);
      carl.api(
              "batch",
              batch(byId("people", 20, "op:'update',set:{name:'C'}"), line.replace("20", "21")))
          .expect("409 {code:'foreign_key',index:1}");
      carl.api(
              "batch",
              batch(
                  values("orders", "", "op:'insert'"),
                  byId("people", 20, "op:'update',set:{level:{ref:0,column:'id'}}")))
          .expect("403 {index:1}");
      assertThat(carl.get("/api/v1/schema?table=t_child").json().findValuesAsText("required"))
          .containsExactly("true", "true", "false", "false");
      carl.api("insert", values("t_child", "id:21,k:1")).expect("409 foreign_key");
      carl.api("update", byId("t_child", 20, "set:{n:0}")).expect("403 forbidden");
      carl.api("query", request("t_child", IDS)).expect("[[20]]");
      carl.api("query", request("t_claim", IDS)).expect("[[1],[2],[3],[4],[5]]");
      carl.api("update", byId("t_claim", 1, "set:{n:0}")).expect(NO_ROW);
    }

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void anArrayClaimMayBeLongOrHaveItemsThatFitNoRow(Engine engine) {
      Workspace space = Workspace.on(engine).filled(RuleKind.ARRAY);
      String ids = request("t_array", IDS);
      String insert = values("t_array", "id:9", "returning:true");
      List<String> many =
          IntStream.range(1, 1000).mapToObj(i -> "'" + Integer.toString(i, 36) + "'").toList();
      space
          .holder("role:'owner',teams:[" + String.join(",", many) + ",'blue']")
          .api("query", ids)
          .expect("[[5]]");
      space.holder("role:'owner',teams:['red',7,null,'',{}]").api("query", ids).expect("[[1]]");
      space.holder("role:'owner',teams:[7]").api("query", ids).expect("403 forbidden claim");
      space.holder("role:'owner',teams:[]").api("query", ids).expect("[]");
      space.holder("role:'owner',teams:[]").api("insert", insert).expect("403 forbidden");
      space
          .holder("role:'owner',teams:['red','red']")
          .api("insert", insert)
          .expect("201 {rows:[[9,'red',null,null]]}");
    }

    @Test
    void aLaterRoleAddsWritesOnlyWithinItsOwnLimits() {
      Workspace space = Workspace.on(Engine.SQLITE).filled(RuleKind.CLAIM);
      Http both = space.holder("role:['owner','author'],sub:'ann'");
      both.api("select", byId("t_claim", 2, IDS)).expect("[[2]]");
      both.api("update", byId("t_claim", 2, "set:{n:0}")).expect(NO_ROW);
      both.api("update", byId("t_claim", 1, "set:{n:0}")).expect(ONE_ROW);
      Http hiring = space.holder("role:['customer','inserter'],sub:'ann'");
      hiring.api("insert", values("people", "id:30")).expect(201);
      hiring.api("update", byId("people", 30, "set:{role:'admin'}")).expect("403 forbidden");
    }
  }

  @Nested
  final class LookUps {
    private static final String JOIN =
        "op:'insert',table:'members',values:{id:50,team:'green',user_id:'dora'}";

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void aChangeOfTheOtherTableTakesEffectAtOnce(Engine engine) {
      Workspace space =
          Workspace.on(engine)
              .filled(RuleKind.MEMBER)
              .filled(RuleKind.NESTED)
              .filled(RuleKind.CHILD);
      Http admin = space.admin();
      Http dora = space.holder("role:'owner',sub:'dora'");
      List<String> reads =
          Stream.of("t_member", "t_nested", "t_child").map(table -> byId(table, 2, IDS)).toList();
      String grant = batch("{" + JOIN + "}", byId("orders", 2, "op:'update',set:{user_id:'dora'}"));
      String giveBack = byId("orders", 2, "op:'update',set:{user_id:'bob'}");
      String[] queries =
          Stream.of("t_member", "t_nested", "t_child")
              .map(table -> request(table, IDS))
              .toArray(String[]::new);
      Runnable admitted = () -> reads.forEach(read -> dora.api("select", read).expect("[[2]]"));
      Runnable refused =
          () -> {
            reads.forEach(read -> dora.api("select", read).expect("[]"));
            Stream.of(queries).forEach(query -> dora.api("query", query).expect("[]"));
          };
      for (String leave :
          List.of(
              "op:'delete'", "op:'update',set:{user_id:'Dora'}", "op:'update',set:{team:null}")) {
        refused.run();
        admin.api("batch", grant).expect(200);
        admitted.run();
        for (int repeat = 0; repeat < 4; repeat++) {
          Stream.of(queries).forEach(query -> dora.api("query", query).expect("[[2]]"));
        }
        Workspace.awaitHits(admin, reads.size(), admitted);
        admin.api("batch", batch(byId("members", 50, leave), giveBack)).expect(200);
        refused.run();
        admin.api("delete", byId("members", 50)).expect(200);
      }
      try (LiveStream live = live(dora, queries)) {
        awaitRows(live, "[]", "[]", "[]");
        admin.api("batch", grant).expect(200);
        awaitRows(live, "[[2]]", "[[2]]", "[[2]]");
        Workspace.awaitHits(admin, reads.size(), admitted);
        space
            .database()
            .sql(
                "DELETE FROM members WHERE id = 50",
                "UPDATE orders SET user_id = 'bob' WHERE id = 2");
        eventually(refused::run);
        awaitRows(live, "[]", "[]", "[]");
      }
    }

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void aCascadeEndsAMembershipAndASecondOneKeepsIt(Engine engine) {
      Workspace space = Workspace.on(engine);
      Http admin = space.admin();
      Http finn = space.holder("role:'owner',sub:'finn'");
      admin
          .api(
              "batch",
              batch(
                  values("teams", "name:'gold'", "op:'insert'"),
                  values("members", "id:60,team:'gold',user_id:'finn'", "op:'insert'"),
                  values("t_member", "id:600,k:'gold'", "op:'insert'")))
          .expect(200);
      String read = byId("t_member", 600, IDS);
      Workspace.awaitHits(admin, 1, () -> finn.api("select", read).expect("[[600]]"));
      admin.api("insert", values("members", "id:61,team:'gold',user_id:'finn'")).expect(201);
      admin.api("delete", byId("members", 60)).expect(ONE_ROW);
      Workspace.awaitHits(admin, 1, () -> finn.api("select", read).expect("[[600]]"));
      admin.api("delete", "{table:'teams',where:{column:'name',value:'gold'}}").expect(ONE_ROW);
      finn.api("select", read).expect("[]");
    }

    /**
     * With this many rows, a database drives the query from the other table, or caches the look-up.
     */
    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void aLinkIsExactHoweverTheDatabaseJoins(Engine engine) {
      List<String> spellings = List.of("'RED'", "'red'", "'red '", "'Red'", "'green'", "'blue'");
      for (RuleKind kind : List.of(RuleKind.MEMBER, RuleKind.ARRAY_INSIDE)) {
        Workspace space = Workspace.on(engine).filled(kind);
        String table = kind.table();
        String[] rows =
            IntStream.range(6, 126)
                .mapToObj(
                    id -> values(table, "id:" + id + ",k:" + spellings.get(id % 6), "op:'insert'"))
                .toArray(String[]::new);
        space.admin().api("batch", batch(rows)).expect(200);
        Http ann = space.ann("owner");
        String count = "aggregate:[{fn:'count',as:'c'}]";
        ann.api("query", request(table, count)).expect("[[42]]");
        ann.api("query", request(table, "group_by:['k']", count))
            .expect("[['blue',21],['red',21]]");
        ann.api("query", request(table, "where:[{column:'k',op:'=',value:'RED'}]", count))
            .expect("[[21]]");
        ann.api("select-many", request(table, "column:'id',values:[6,7,8,9,10,11]", IDS))
            .expect("[[7],[11]]");
      }
    }

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void noRowIsItsOwnReasonAndABatchSeesItsEarlierWrites(Engine engine) {
      Http ann = Workspace.on(engine).ann("teammate");
      ann.api("insert", values("members", "id:70,team:'green',user_id:'ann'"))
          .expect("403 forbidden");
      ann.api("update", byId("members", 1, "set:{team:'green'}")).expect("403 forbidden");
      String invite = values("members", "id:70,team:'red',user_id:'gus'", "op:'insert'");
      ann.api("batch", batch(byId("members", 1, "op:'delete'"), invite)).expect("403 {index:1}");
      ann.api("batch", batch(invite)).expect(200);
      ann.api("query", request("members", IDS)).expect("[[1],[2],[70]]");
      ann.api("delete", byId("members", 70)).expect(ONE_ROW);
    }

    @ParameterizedTest
    @MethodSource(Engine.SERVERS)
    void aWriteWaitsForTheRemovalOfItsMembershipAndIsRefused(Engine engine) throws SQLException {
      Workspace space = Workspace.on(engine).filled(RuleKind.MEMBER).filled(RuleKind.NESTED);
      Database database = space.database();
      String waiting =
          "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE()"
              + " AND id <> CONNECTION_ID() AND info LIKE '%FROM `members` WHERE%IN SHARE MODE%'";
      for (String table : List.of("t_member", "t_nested")) {
        space.admin().api("batch", batch("{" + JOIN + "}")).expect(200);
        try (Connection remover = database.connect()) {
          Database.execute(remover, "BEGIN; DELETE FROM members WHERE id = 50");
          CompletableFuture<Reply> write =
              space
                  .holder("role:'owner',sub:'dora'")
                  .apiAsync("update", byId(table, 2, "set:{n:0}"));
          soon().until(() -> write.isDone() || !database.value(waiting).equals("0"));
          Database.execute(remover, "COMMIT");
          if (!write.join().code().equals("lock_timeout")) {
            write.join().expect(NO_ROW);
          }
        }
        assertThat(database.value("SELECT n FROM " + table + " WHERE id = 2")).isEqualTo("2");
      }
    }

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void aCachedParentNeverAdmitsAChildThatCameAfterItWasGivenAway(Engine engine) {
      Workspace space = Workspace.on(engine);
      Http ann = space.ann("owner");
      for (int order = 70; order < 76; order += 2) {
        String hers = byId("t_child", order, IDS);
        String his = byId("t_child", order + 1, IDS);
        space.admin().api("insert", values("orders", "user_id:'ann',id:" + order)).expect(201);
        ann.api("insert", values("t_child", "id:%1$d,k:%1$d".formatted(order))).expect(201);
        Workspace.awaitHits(space.admin(), 1, () -> ann.api("select", hers).expect(200));

        space
            .database()
            .sql(
                "UPDATE orders SET user_id='bob' WHERE id=%1$d; INSERT INTO t_child(id,k) VALUES(%2$d,%1$d)"
                    .formatted(order, order + 1));
        space.admin().api("select", his).expect("[[" + (order + 1) + "]]");
        ann.api("select", his).expect("[]");
      }
    }

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void aDefaultCannotCompleteAForeignKeyToAnothersRow(Engine engine) {
      Http ann = Workspace.on(engine).ann("owner");
      ann.api("insert", values("c_receipts", "id:1,order_id:2")).expect("409 foreign_key");
      ann.api("insert", values("c_receipts", "id:1,order_id:2,total:null")).expect(201);
      ann.api("insert", values("c_receipts", "id:2,total:0")).expect(201);
      ann.api("upsert", values("c_receipts", "id:1,order_id:4")).expect(ONE_ROW);
    }

    @ParameterizedTest
    @MethodSource(Engine.ALL)
    void aTableIsClosedWhileItsLookUpFindsNoTableOrColumn(Engine engine) {
      Workspace space = Workspace.on(engine);
      Http ann = space.ann("guest");
      String both = request("rooms", "column:'id',values:[1,2]");
      for (List<String> change :
          List.of(
              List.of("guests RENAME COLUMN guest TO other", "guests RENAME COLUMN other TO guest"),
              List.of("guests RENAME TO visitors", "visitors RENAME TO guests"))) {
        try (LiveStream live = live(ann, request("rooms", IDS))) {
          awaitRows(live, "[[1]]");
          ann.api("select-many", both).expect("[[1]]");
          space.database().sql("ALTER TABLE " + change.get(0));
          eventually(() -> ann.api("select-many", both).expect("403 forbidden row rule"));
          ann.api("update", byId("rooms", 1, "set:{id:1}")).expect("403 forbidden row rule");
          soon().until(() -> live.current(0).isMissingNode());
          space.database().sql("ALTER TABLE " + change.get(1));
          eventually(() -> ann.api("select-many", both).expect("[[1]]"));
          awaitRows(live, "[[1]]");
          assertThat(live.results(0)).allMatch(result -> result.json().get("rows").size() == 1);
        }
      }
    }

    @Test
    void aMembershipThatOneNodeEndsIsGoneFromAnothersCache() {
      try (Database database =
              Workspace.newDatabase(Engine.anyServer())
                  .sql("INSERT INTO t_member(id, k) VALUES(2, 'green')");
          Cluster cluster = Cluster.fixed(database, 2, RuleKindsIT::guardedNode)) {
        String token = Tokens.of("{role:'owner',sub:'dora'}");
        String read = byId("t_member", 2, IDS);
        int owner =
            soon()
                .until(
                    () ->
                        cluster.nodes().stream()
                            .map(node -> node.http().bearer(token).api("select", read).status())
                            .toList(),
                    statuses -> statuses.containsAll(List.of(200, 307)))
                .indexOf(200);
        Http dora = cluster.node(owner).http().bearer(token);
        Http elsewhere =
            cluster.node(1 - owner).http().bearer(Workspace.KEY).header("X-CppPools-Fallback", "1");
        for (int round = 0; round < 5; round++) {
          elsewhere.api("batch", batch("{" + JOIN + "}")).expect(200);
          Workspace.awaitHits(
              dora.bearer(Workspace.KEY), 1, () -> dora.api("select", read).expect("[[2]]"));
          elsewhere.api("delete", byId("members", 50)).expect(ONE_ROW);
          dora.api("select", read).expect("[]");
        }
      }
    }
  }

  /** The test kit reads a node's ring without credentials. */
  private static Setup guardedNode(Setup node) {
    Setup setup = Workspace.guarded(node).set("/auth/allow_anonymous", true);
    setup.config().withArray("/auth/roles").add(Json.of("{name:'anonymous'}"));
    return setup;
  }

  @Nested
  final class Checking {
    @Test
    void theCheckSaysWhatEachRoleMayDoToEachTable() {
      Setup setup = Workspace.guarded(Gateway.on(Workspace.on(Engine.SQLITE).database()));
      String report = setup.check(0);
      assertThat(report.lines().filter(line -> line.contains("pass the look-up")))
          .singleElement()
          .asString()
          .contains("role 'joiner': it may write any 'team' into 'members'");
      assertThat(report.lines().map(line -> line.replaceFirst(" *ok +", "")))
          .contains(
              "key 'signup': main.people: insert; read-only 'role'",
              "role 'deleter': main.people: delete",
              "role 'deleter': main.orders: nothing",
              "role 'customer': main.orders: read, insert; only rows where user_id is the claim 'sub'; read-only 'id', 'total'",
              "role 'customer': main.t_claim: read, update; writes only where k is the claim 'sub'",
              "role 'customer': main.t_child: read, insert; only rows where k is in orders.id where (user_id is the claim 'sub')");
    }

    @Test
    void aMisspeltRuleStopsTheStart() {
      String role =
          """
          [{name:'r', read:['*'], read_only_columns:{'main.people':['rol']},
            rows:{'main.t_child':{k:{table:'Orders',column:'id',where:{user_id:'sub'}}},
                  'main.t_member':{k:{table:'members',column:'teem',where:{user_id:'sub'}}},
                  'main.t_claim':{k:{table:'orders',column:'id',where:{user_id:'sub'}}}},
            write_rows:{'main.peple':{id:'sub'},
                  'main.t_nested':{k:{table:'projects',column:'id',where:{team:
                    {table:'members',column:'team',where:{userid:'sub'}}}}}}}]""";
      Setup setup = Workspace.guarded(Gateway.on(Workspace.on(Engine.SQLITE).database()));
      try (Gateway gateway = setup.set("/auth/roles", Json.of(role)).launch()) {
        assertThat(gateway.process().awaitExit()).isNotZero();
        assertThat(gateway.log())
            .contains(
                "read_only_columns: 'main.people' has no column 'rol'",
                "table 'Orders' is not one that this datasource serves; did you mean 'orders'",
                "'members' has no column 'teem'",
                "the text column 'k' cannot be compared exactly with the integer column 'id'",
                "write_rows: 'main.peple' matches no table",
                "'members' has no column 'userid'; did you mean 'user_id'");
      }
    }
  }
}
