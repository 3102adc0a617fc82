package io.rowgate.datasource;

import io.rowgate.cache.Invalidation;
import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Reply;
import io.rowgate.codecs.RowgateException;
import io.rowgate.datasource.WorkQueue.Batch;
import io.rowgate.metrics.PoolUsage;
import io.rowgate.sql.Committer.Patience;
import io.rowgate.sql.ConnectionPool;
import io.rowgate.sql.PendingWrite;
import io.rowgate.sql.SchemaChanged;
import io.rowgate.sql.Session;
import io.rowgate.sql.TimeLimit;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs a batch on a worker thread, and sees to it that each of its jobs is answered once. */
final class BatchRunner {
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
    WriteRunner runner = new WriteRunner(datasource, writes, patience);
    Throwable failure = null;
    try {
      withSession(backend.writePool(), runner::run);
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
        resubmit.accept(Lane.waiting(write.plan()), jobs.get(i));
      }
    }
    if (failure != null) {
      failUnsettled(done, failure);
    } else if (schemaChanged) {
      datasource.tryReloadSchema();
    }
    Invalidation invalidation = runner.stale();
    if (invalidation.isEmpty()) {
      Job.deliver(done);
    } else {
      Runnable acknowledge = () -> runner.evicted().onComplete(here -> Job.deliver(done));
      datasource.peers().invalidate(datasource.name(), invalidation, acknowledge);
    }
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
