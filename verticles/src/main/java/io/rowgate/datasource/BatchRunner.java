package io.rowgate.datasource;

import io.rowgate.cache.Invalidation;
import io.rowgate.cache.RowCache;
import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Reply;
import io.rowgate.codecs.RowgateException;
import io.rowgate.datasource.WorkQueue.Batch;
import io.rowgate.metrics.PoolUsage;
import io.rowgate.plan.Plan;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.Schema;
import io.rowgate.sql.Committer.Patience;
import io.rowgate.sql.ConnectionPool;
import io.rowgate.sql.Effects;
import io.rowgate.sql.PendingWrite;
import io.rowgate.sql.SchemaChanged;
import io.rowgate.sql.Session;
import io.rowgate.sql.TimeLimit;
import io.rowgate.sql.Transactions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a batch on a worker thread, and sees to it that each of its jobs is answered once. */
final class BatchRunner {
  /** Without a feed, nothing would report an unconfirmed write that lands after its eviction. */
  private static final Duration LATE_WRITE = Duration.ofMinutes(1);

  private interface Step {
    void run(Session session) throws SQLException;
  }

  private final Datasource datasource;
  private final Backend backend;
  private final PoolUsage connections;
  private final long retryNanos;
  private final BiConsumer<Lane, Job<?>> resubmit;

  BatchRunner(
      Datasource datasource,
      Backend backend,
      PoolUsage connections,
      Duration retryWindow,
      BiConsumer<Lane, Job<?>> resubmit) {
    this.datasource = datasource;
    this.backend = backend;
    this.connections = connections;
    this.resubmit = resubmit;
    retryNanos = retryWindow.toNanos();
  }

  /** The lane of a write that may have to wait for a lock: its row's, or one of its own. */
  static Lane waitingLane(Plan plan) {
    Object row = plan instanceof Plan.Write write ? rowOf(write) : null;
    return new Lane(Lane.Kind.WAITING_WRITE, plan.table(), row != null ? row : new Object());
  }

  /** An insert that gives a whole key names a row too, so that one lock holds one connection. */
  private static @Nullable Object rowOf(Plan.Write write) {
    Plan.Target target = write.target();
    if (target != null) {
      return target.value();
    }
    for (Key key : write.table().keys()) {
      List<Object> parts = new ArrayList<>();
      for (Column column : key.columns()) {
        Plan.Assignment given = write.assignmentTo(column);
        if (given != null && given.value() != null) {
          parts.add(given.value());
        }
      }
      if (parts.size() == key.columns().size()) {
        return key.valueOf(parts);
      }
    }
    return null;
  }

  @SuppressWarnings("unchecked") // A lane holds jobs of its own kind.
  void run(Batch batch) {
    List<? extends Job<?>> jobs = batch.jobs();
    switch (batch.lane().kind()) {
      case LOOKUP -> read(jobs, s -> look(s, (List<Job.Lookup>) jobs));
      case SCAN -> read(jobs, ((Job.Scan<?>) jobs.get(0))::run);
      case SHARED_WRITE ->
          write((List<Job.Write>) jobs, batch.onlyOne() ? Patience.IF_ALONE : Patience.NONE);
      case WAITING_WRITE -> write((List<Job.Write>) jobs, Patience.FULL);
    }
  }

  private void look(Session session, List<Job.Lookup> jobs) throws SQLException {
    new LookupRunner(datasource.cache(), session, jobs.get(0).plan.table()).run(jobs);
  }

  private void read(List<? extends Job<?>> jobs, Step step) {
    try {
      withSession(backend.readPool(), step);
    } catch (SQLException | RuntimeException | Error e) {
      failUnsettled(jobs, e);
    }
    Job.deliver(jobs);
  }

  private void write(List<Job.Write> jobs, Patience patience) {
    List<PendingWrite> writes = new ArrayList<>(jobs.size());
    jobs.forEach(job -> writes.add(new PendingWrite(job.plan)));
    List<Invalidation.RowName> rows = new ArrayList<>(jobs.size());
    Set<String> tables = new HashSet<>();
    Throwable failure = null;
    try {
      withSession(backend.writePool(), session -> commit(session, writes, patience, rows, tables));
    } catch (SQLException | RuntimeException | Error e) {
      failure = e;
    }
    List<Job.Write> done = new ArrayList<>(jobs.size());
    boolean schemaChanged = false;
    for (int i = 0; i < jobs.size(); i++) {
      PendingWrite write = writes.get(i);
      if (write.isSettled() || failure != null) {
        settle(jobs.get(i), write);
        done.add(jobs.get(i));
        schemaChanged |= write.failure() instanceof SchemaChanged;
      } else {
        resubmit.accept(waitingLane(write.plan()), jobs.get(i));
      }
    }
    if (failure != null) {
      failUnsettled(done, failure);
    } else if (schemaChanged) {
      datasource.tryReloadSchema();
    }
    Invalidation invalidation = new Invalidation(rows, tables);
    if (invalidation.isEmpty()) {
      Job.deliver(done);
    } else {
      datasource.peers().invalidate(datasource.name(), invalidation, () -> Job.deliver(done));
    }
  }

  /** Evicts and reports while it holds the session, which on a serial database fixes the order. */
  private void commit(
      Session session,
      List<PendingWrite> writes,
      Patience patience,
      List<Invalidation.RowName> rows,
      Set<String> tables)
      throws SQLException {
    backend.committer().prepare(session);
    Schema schema = datasource.schema();
    List<PendingWrite> open = new ArrayList<>(writes.size());
    for (PendingWrite write : writes) {
      if (!write.isSettled() && !fits(write.plan(), schema)) {
        write.fail(new SchemaChanged(null));
      } else if (!write.isSettled()) {
        open.add(write);
      }
    }
    RowCache cache = datasource.cache();
    Effects effects =
        new Effects(schema, datasource::isCachedAnywhere, datasource.capturesChanges());
    try {
      if (!open.isEmpty()) {
        backend.committer().commit(new Transactions(session, effects), open, patience);
      }
    } finally {
      effects
          .touchedRows()
          .forEach(r -> rows.add(new Invalidation.RowName(r.table(), r.identity())));
      tables.addAll(effects.touchedTables());
      if (cache.freshness().isAssumed()
          && open.stream().anyMatch(write -> Transactions.isUnknown(write.failure()))) {
        tables.forEach(table -> cache.suspend(table, LATE_WRITE));
        rows.forEach(row -> cache.suspend(row.table().name(), LATE_WRITE));
      }
      if (!cache.freshness().isAssumed()) {
        addWrittenKeys(open, rows);
      }
      cache.evict(new Invalidation(rows, tables));
      datasource.report(effects.changes());
    }
  }

  private void addWrittenKeys(List<PendingWrite> writes, List<Invalidation.RowName> rows) {
    Consumer<Invalidation.RowName> add =
        name -> {
          if (name.table().identity() != null && datasource.isCachedAnywhere(name.table())) {
            rows.add(name);
          }
        };
    for (PendingWrite write : writes) {
      if (write.reply() != null || Transactions.isUnknown(write.failure())) {
        WrittenKeys.forEach(write.plan(), write.reply(), add);
      }
    }
  }

  private static boolean fits(Plan plan, Schema schema) {
    return plan instanceof Plan.Batch batch
        ? batch.writes().stream().allMatch(write -> fits(write, schema))
        : schema.table(plan.table().name()) == plan.table();
  }

  private static void settle(Job.Write job, PendingWrite write) {
    Reply reply = write.reply();
    RuntimeException failure = write.failure();
    if (reply != null) {
      job.succeed(reply);
    } else if (failure != null) {
      job.fail(failure);
    }
  }

  /** A step that loses its connection has changed nothing unsettled, so it is run again. */
  private void withSession(ConnectionPool pool, Step step) throws SQLException {
    long started = System.nanoTime();
    for (int attempt = 0; ; attempt++) {
      boolean[] lent = {false};
      try {
        pool.with(
            session -> {
              lent[0] = true;
              connections.acquired();
              try {
                step.run(session);
                return true;
              } finally {
                connections.released();
              }
            });
        return;
      } catch (SQLException e) {
        if (!backend.dialect().losesConnection(e)
            || attempt >= pool.size()
            || System.nanoTime() - started > retryNanos) {
          throw e;
        }
      } finally {
        if (!lent[0]) {
          connections.failed();
        }
      }
    }
  }

  private void failUnsettled(List<? extends Job<?>> jobs, Throwable cause) {
    Throwable failure = cause instanceof SQLException sql ? backend.dialect().explain(sql) : cause;
    if (cause instanceof TimeLimit.Exceeded) {
      // Work that was cut short is tried again, unless its connection was lost as well.
      failure = ErrorCode.DB_UNAVAILABLE.because("The database stopped answering", cause);
    }
    if (failure instanceof SchemaChanged) {
      datasource.tryReloadSchema();
    } else {
      failure = RowgateException.from(failure);
    }
    for (Job<?> job : jobs) {
      if (!job.isSettled()) {
        job.fail(failure);
      }
    }
  }
}
