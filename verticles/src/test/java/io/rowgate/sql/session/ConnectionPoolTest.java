package io.rowgate.sql.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.RowgateException;
import io.rowgate.metrics.ManualClock;
import io.rowgate.sql.session.ConnectionPool.PoolGate.Verdict;
import io.rowgate.sqlite.MemoryPools;
import java.lang.ref.WeakReference;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.sqlite.JDBC;

/** The deadlines of a pool and its sessions, on a real SQLite and a clock that stands still. */
final class ConnectionPoolTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final ManualClock clock = new ManualClock();

  @Test
  void noStatementStartsAfterItsTimeLimit() throws SQLException {
    withSession(
        (pool, session) -> {
          List<Integer> answers = new ArrayList<>();
          Session.Work<Boolean> work =
              () -> {
                clock.advanceMillis(100);
                answers.add(one(session));
                clock.advanceMillis(1);
                return answers.add(one(session));
              };

          assertThatThrownBy(() -> session.within(100, work))
              .isInstanceOf(TimeLimit.Exceeded.class);
          assertThat(answers).containsExactly(1);
          assertThat(one(session)).as("the limit has ended with its work").isOne();
        });
  }

  @Test
  void overdueWorkIsCancelledOnce() throws SQLException {
    withSession(
        (pool, session) -> {
          List<Runnable> cancellations = new ArrayList<>();
          Session.Work<Boolean> work =
              () -> {
                one(session);
                clock.advanceMillis(100);
                pool.cancelOverdue(cancellations::add);
                assertThat(cancellations).isEmpty();
                clock.advanceMillis(1);
                pool.cancelOverdue(cancellations::add);
                pool.cancelOverdue(cancellations::add);
                cancellations.forEach(Runnable::run);
                return true;
              };

          assertThatThrownBy(() -> session.within(100, work))
              .isInstanceOf(TimeLimit.Exceeded.class);
          assertThat(cancellations).hasSize(1);
        });
  }

  @Test
  void aLateCancellationSparesTheNextWork() throws SQLException {
    withSession(
        (pool, session) -> {
          List<Runnable> cancellations = new ArrayList<>();
          session.within(
              100,
              () -> {
                one(session);
                clock.advanceMillis(101);
                pool.cancelOverdue(cancellations::add);
                return true;
              });

          int answer =
              session.within(
                  100,
                  () -> {
                    one(session);
                    cancellations.get(0).run();
                    return one(session);
                  });
          assertThat(answer).isOne();
        });
  }

  @Test
  void aPoolWhoseGateAdmitsNothingGivesUpAtItsTimeout() throws SQLException {
    AtomicInteger tries = new AtomicInteger();
    ConnectionPool.PoolGate never =
        (session, proven) -> {
          tries.incrementAndGet();
          clock.advanceMillis(TIMEOUT.toMillis() / 3);
          return Verdict.LATER;
        };
    try (ConnectionPool pool = MemoryPools.open(1, TIMEOUT, never, clock)) {
      assertThatThrownBy(() -> pool.with(ConnectionPoolTest::one))
          .isInstanceOfSatisfying(
              RowgateException.class,
              e -> assertThat(e.code()).isEqualTo(ErrorCode.DB_UNAVAILABLE));
      assertThat(tries).hasValue(3);
    }
  }

  @Test
  void aThreadThatUsedAPoolDoesNotKeepItAfterItIsReopened() throws SQLException {
    try (ConnectionPool pool =
        MemoryPools.open(1, TIMEOUT, (session, proven) -> Verdict.USE, clock)) {
      var earlier = pool.with(session -> new WeakReference<>(session.connection()));

      pool.reopen(
          factory -> factory.connectionProviderClass(JDBC.class).jdbcUrl("jdbc:sqlite::memory:"),
          Runnable::run);

      long deadline = System.nanoTime() + TIMEOUT.toNanos();
      while (earlier.get() != null && System.nanoTime() - deadline < 0) {
        System.gc();
      }
      assertThat(earlier.get()).isNull();
      assertThat(pool.with(ConnectionPoolTest::one)).isOne();
    }
  }

  private interface Body {
    void run(ConnectionPool pool, Session session) throws SQLException;
  }

  private void withSession(Body body) throws SQLException {
    try (ConnectionPool pool =
        MemoryPools.open(1, TIMEOUT, (session, proven) -> Verdict.USE, clock)) {
      pool.with(
          session -> {
            body.run(pool, session);
            return true;
          });
    }
  }

  private static int one(Session session) throws SQLException {
    return session.query("SELECT 1", result -> result.next() ? result.getInt(1) : 0);
  }
}
