package io.rowgate.e2e.queries;

import static io.rowgate.e2e.kit.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Reply;
import io.rowgate.e2e.queries.LiveStream.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries are followed through random transactions, and every result is one that the {@link
 * Oracle} had after a commit. {@code -Dseeds=1-100} runs more of them.
 */
final class RandomLiveIT {
  private static final int TRANSACTIONS = 30;

  private record Commit(long sentAt, Answer answer) {}

  private record Followed(
      JsonNode query, Viewer viewer, LiveStream stream, int index, List<Commit> commits) {
    Answer latest() {
      return commits.get(commits.size() - 1).answer;
    }

    @Override
    public String toString() {
      return "As " + viewer + ": " + query;
    }
  }

  private static ShopRig rig;

  private final List<Followed> followed = new ArrayList<>();
  private Engine engine;
  private Oracle oracle;
  private Dice dice;

  @BeforeAll
  static void start() {
    rig = ShopRig.start();
  }

  @AfterAll
  static void stop() {
    rig.close();
  }

  @ParameterizedTest
  @MethodSource(Engine.ALL)
  void resultsAreTheAnswersAfterCommitsInOrder(Engine tested) {
    engine = tested;
    List<String> failures = new ArrayList<>();
    for (long seed : ShopRig.seeds(1)) {
      dice = ShopRig.dice(engine, -seed);
      try (Oracle opened = new Oracle(rig.database(engine))) {
        oracle = opened;
        rig.refill(engine, oracle, dice, seed);
        run();
      } catch (RuntimeException | AssertionError e) {
        failures.add("Seed " + seed + ": " + e);
      } finally {
        followed.forEach(each -> each.stream.close());
        followed.clear();
      }
    }
    assertThat(failures).isEmpty();
    assertThat(rig.gateway().metric("live_mismatch_total")).isZero();
  }

  private void run() {
    follow(Viewer.OWNER, 15, true);
    follow(Viewer.OWNER, 10, false);
    follow(Viewer.NORTH, 10, true);
    for (int i = 1; i <= TRANSACTIONS; i++) {
      long sentAt = System.nanoTime();
      write(Transaction.random(dice));
      // Asked before the oracle is, so that the feed has had no time to bring the commit.
      Followed repeated = dice.any(followed);
      Reply reply =
          repeated.viewer.at(rig.gateway().http()).api("query", repeated.query.toString());
      oracle.forget();
      followed.forEach(
          each -> each.commits.add(new Commit(sentAt, oracle.answer(each.query, each.viewer))));
      assertThat(repeated.latest().matches(reply.expect(200).json()))
          .as("%s%nExpected %s%n but got %s", repeated, repeated.latest(), reply)
          .isTrue();
      if (i % 5 == 0) {
        // Only now is it certain that an equal query, if one is followed, is not behind.
        followed.forEach(RandomLiveIT::awaitLatest);
        follow(dice.any(List.of(Viewer.values())), 1, dice.percent(50));
        awaitLatest(followed.get(followed.size() - 1));
      }
    }
    followed.forEach(RandomLiveIT::checkHistory);
    assertThat(followed)
        .anyMatch(each -> each.stream.results(each.index).stream().anyMatch(Result::patched));
  }

  private void follow(Viewer viewer, int count, boolean patches) {
    List<JsonNode> queries = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      queries.add(new RandomQueries(dice, viewer).query().put("datasource", engine.name()));
    }
    long now = System.nanoTime();
    LiveStream stream = LiveStream.of(viewer.at(rig.gateway().http()), queries, patches);
    for (int i = 0; i < count; i++) {
      Commit present = new Commit(now, oracle.answer(queries.get(i), viewer));
      followed.add(
          new Followed(queries.get(i), viewer, stream, i, new ArrayList<>(List.of(present))));
    }
    assertThat(stream.faults()).isEmpty();
  }

  private void write(Transaction transaction) {
    if (dice.percent(50)) {
      var batch = Map.of("datasource", engine.name(), "operations", transaction.operations());
      Reply reply = rig.gateway().api("batch", Json.tree(batch).toString());
      assertThat(reply.status()).as("%s: %s", batch, reply).isIn(200, 409);
      return;
    }
    try {
      oracle.execute(
          "BEGIN; " + transaction.sql(engine) + (dice.percent(90) ? "; COMMIT" : "; ROLLBACK"));
    } catch (IllegalStateException clash) {
      assertThat(clash.getCause()).hasMessageFindingMatch("(?i)constraint|duplicate");
      oracle.execute("ROLLBACK");
    }
  }

  private static void awaitLatest(Followed each) {
    if (!each.latest().matches(each.stream.current(each.index))) {
      eventually(
          () -> {
            JsonNode current = each.stream.current(each.index);
            assertThat(each.latest().matches(current))
                .as(
                    "%s%nExpected %s%n but got %s%n%s",
                    each, each.latest(), current, each.stream.faults())
                .isTrue();
          });
    }
  }

  private static void checkHistory(Followed each) {
    assertThat(each.stream.faults()).isEmpty();
    List<Result> results = each.stream.results(each.index);
    ResultOrder order = new ResultOrder(results);
    each.commits.forEach(commit -> order.commit(commit.sentAt, commit::answer));
    assertThat(order.isWaiting()).as("%s%n%s", each, order).isFalse();
    boolean neverChanged = each.commits.stream().allMatch(c -> c.answer.equals(each.latest()));
    if (neverChanged && !each.stream.hadStatus()) {
      assertThat(results).as("%s", each).extracting(Result::json).doesNotHaveDuplicates();
    }
  }
}
