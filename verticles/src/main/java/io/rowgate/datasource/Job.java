package io.rowgate.datasource;

import io.rowgate.codecs.Reply;
import io.rowgate.codecs.Row;
import io.rowgate.plan.Plan;
import io.rowgate.sql.Session;
import io.vertx.core.Completable;
import io.vertx.core.Context;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Work that waits for a worker, and then its result on the way back to the caller's context. */
abstract sealed class Job<T> {
  private final Context context;
  private final Completable<T> caller;
  private @Nullable T result;
  private @Nullable Throwable failure;
  private boolean delivered;
  long queuedAt;

  Job(Context context, Completable<T> caller) {
    this.context = context;
    this.caller = caller;
  }

  /** How many rows it counts for in a batch. */
  int weight() {
    return 1;
  }

  final void succeed(T value) {
    result = value;
  }

  final void fail(Throwable reason) {
    failure = reason;
  }

  final boolean isSettled() {
    return result != null || failure != null;
  }

  /** Answers the settled jobs that are still unanswered, with one hop for each context. */
  static void deliver(List<? extends Job<?>> jobs) {
    IdentityHashMap<Context, List<Job<?>>> byContext = new IdentityHashMap<>(4);
    for (Job<?> job : jobs) {
      if (job.isSettled() && !job.delivered) {
        job.delivered = true;
        byContext.computeIfAbsent(job.context, c -> new ArrayList<>(jobs.size())).add(job);
      }
    }
    byContext.forEach((context, its) -> context.runOnContext(now -> its.forEach(Job::answer)));
  }

  @SuppressWarnings("NullAway") // Vert.x takes null for the side that is absent.
  private void answer() {
    try {
      caller.complete(result, failure);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(Job.class).error("Could not answer a request", e);
    }
  }

  /** A read by key, of which the cache may have had a part. */
  static final class Lookup extends Job<Reply> {
    final Plan.Lookup plan;
    final @Nullable Row[] rows;

    /** For each value, whether the row that it finds goes into the cache. */
    final boolean[] fills;

    Lookup(
        Plan.Lookup plan,
        @Nullable Row[] rows,
        boolean[] fills,
        Context context,
        Completable<Reply> caller) {
      super(context, caller);
      this.plan = plan;
      this.rows = rows;
      this.fills = fills;
    }

    @Override
    int weight() {
      return rows.length;
    }
  }

  /** A write or a batch. */
  static final class Write extends Job<Reply> {
    final Plan plan;

    Write(Plan plan, Context context, Completable<Reply> caller) {
      super(context, caller);
      this.plan = plan;
    }

    @Override
    int weight() {
      return plan instanceof Plan.Batch batch ? batch.writes().size() : 1;
    }
  }

  /** A read that may be slow, and has a session to itself. */
  static final class Scan<T> extends Job<T> {
    private final Session.Use<Session, T> read;

    Scan(Session.Use<Session, T> read, Context context, Completable<T> caller) {
      super(context, caller);
      this.read = read;
    }

    void run(Session session) throws SQLException {
      succeed(read.with(session));
    }
  }
}
