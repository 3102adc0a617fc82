package io.rowgate.live;

import io.rowgate.codecs.RowgateException;
import io.rowgate.datasource.Datasource;
import io.rowgate.datasource.Restarts;
import io.rowgate.feed.source.ChangeSink;
import io.rowgate.feed.source.ChangeSource;
import io.rowgate.live.match.Interest;
import io.rowgate.live.match.Interests;
import io.rowgate.live.state.RowChange;
import io.rowgate.live.state.TextAnswers;
import io.rowgate.metrics.Metrics;
import io.rowgate.plan.Plan;
import io.rowgate.schema.Table;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The verticle that holds one datasource's live results. It works in turns on one thread: it does
 * what other threads have asked for, applies what the feed has given, publishes between
 * transactions, and starts the runs that are due. With no results it has no turns.
 */
final class LiveEngine extends VerticleBase {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** How long a backlog of transactions may be applied before results are published. */
  private static final long PUBLISHING_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private static final int MOST_CONNECTIONS = 4;

  private final Datasource datasource;
  private final LiveQueries.Shared shared;
  private final LiveMeters meters;
  private final TextAnswers textAnswers;
  private final ChangeQueue queue = new ChangeQueue(this::wake);
  private final FeedProgress progress;
  private final LiveTexts texts;
  private final Results results;
  private final RunBudget budget;
  private final VisibleCommits visible;
  private final Runs runs;
  private final Subscriptions subscriptions;
  private final Supervisor supervisor;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean turnScheduled = new AtomicBoolean();
  private volatile @Nullable Context running;
  private boolean inTransaction;
  private long nextTick = System.nanoTime();
  private long timer = -1;
  private long timerAt;

  LiveEngine(
      Datasource datasource, ChangeSource source, LiveQueries.Shared shared, Metrics metrics) {
    this.datasource = datasource;
    this.shared = shared;
    meters = LiveMeters.of(metrics, datasource.name());
    textAnswers = new TextAnswers(meters.textStatements());
    progress = new FeedProgress(source);
    texts = new LiveTexts(datasource, textAnswers, shared.eventLoop());
    results = new Results(queue, progress, texts, meters, shared.rowBytes(), this::runIfFollowed);
    int connections = Math.min(MOST_CONNECTIONS, (datasource.backend().readPool().size() + 2) / 4);
    budget = new RunBudget(Math.max(1, connections), stalenessNanos() / 2);
    visible = new VisibleCommits(datasource.name(), source, this::execute);
    runs = new Runs(this, results, budget, visible);
    subscriptions = new Subscriptions(this, results, shared);
    supervisor = new Supervisor(this, source, results, runs, budget, subscriptions);
    metrics.gauge("live_queries", results.all()::size, "pool", datasource.name());
    metrics.gauge("live_subscriptions", subscriptions::count, "pool", datasource.name());
    metrics.gauge("live_bytes", results::rowBytes, "pool", datasource.name());
  }

  @Override
  public Future<?> start() {
    running = context;
    datasource.cache().freshness().watermark().onAdvance(this::wakeIfAwaited);
    datasource.invalidator().onFlushAll(queue::loseAll);
    datasource.liveSchema().onChange(tables -> execute(subscriptions::planAllAgain));
    return Future.succeededFuture();
  }

  @Override
  public Future<?> stop() {
    running = null;
    visible.close();
    return Future.succeededFuture();
  }

  ChangeSink sink() {
    return queue;
  }

  Datasource datasource() {
    return datasource;
  }

  /** Where jobs are sent from: the queue of all requests must not wait for this thread. */
  Context eventLoop() {
    return shared.eventLoop();
  }

  LiveMeters meters() {
    return meters;
  }

  TextAnswers textAnswers() {
    return textAnswers;
  }

  FeedProgress progress() {
    return progress;
  }

  Results results() {
    return results;
  }

  Subscriptions subscriptions() {
    return subscriptions;
  }

  Runs runs() {
    return runs;
  }

  long stalenessNanos() {
    return TimeUnit.MILLISECONDS.toNanos(datasource.cacheConfig().maxStalenessMs());
  }

  /** Whether whoever reads holds the only connection that could write. */
  boolean hasOneConnection() {
    return datasource.backend().committer().isSerial()
        && datasource.backend().readPool().equals(datasource.backend().writePool());
  }

  boolean polls(LiveResult result) {
    return supervisor.polls(result);
  }

  boolean isInOutage() {
    return supervisor.isInOutage();
  }

  void settle(LiveResult result) {
    supervisor.settle(result);
  }

  /** Any thread may call this. */
  void unsubscribe(LiveSubscription subscription) {
    execute(() -> subscriptions.remove(subscription));
  }

  /** Has the live thread do this in its next turn. Any thread may call it. */
  void execute(Runnable task) {
    tasks.add(task);
    wake();
  }

  /** Its query as of now; null if that has come to mean something else. */
  Plan.@Nullable PageRead planAgain(LiveResult result) {
    try {
      Plan.PageRead plan = shared.plan(result.key.query(), result.caller);
      return new QueryKey(result.key.query(), plan).equals(result.key) ? plan : null;
    } catch (RowgateException gone) {
      return null;
    }
  }

  /** Whether the feed has the changes of every table that a query reads. */
  boolean isFed(Plan.PageRead plan) {
    return tablesOf(plan)
        .allMatch(table -> !table.isView() && datasource.liveSchema().viewOf(table) != null);
  }

  static Stream<Table> tablesOf(Plan.PageRead plan) {
    return Interests.of(plan, Interests.Extent.UNKNOWN).stream().map(Interest::table);
  }

  private void runIfFollowed(LiveResult result) {
    if (!result.subscribers.isEmpty()) {
      runs.schedule(result);
    }
  }

  private void wakeIfAwaited() {
    if (progress.isAwaited()) {
      wake();
    }
  }

  private void wake() {
    Context live = running;
    if (live != null && !turnScheduled.get() && turnScheduled.compareAndSet(false, true)) {
      live.runOnContext(
          scheduled -> {
            turnScheduled.set(false);
            turn();
          });
    }
  }

  private void turn() {
    if (!Restarts.attempt("The live results", this::work)) {
      // It may have broken off anywhere in a transaction.
      queue.loseAll();
    }
    setTimer();
  }

  private void work() {
    boolean wasIdle = results.all().isEmpty();
    for (Runnable task; (task = tasks.poll()) != null; ) {
      task.run();
    }
    subscriptions.admitArrivals();
    long mark = datasource.cache().freshness().watermark().mark();
    apply(queue.take(), mark);
    long now = System.nanoTime();
    // With no results there is no timer, so this may be the last chance to give the cache its room.
    if (wasIdle || results.all().isEmpty() || now - nextTick >= 0) {
      progress.settle(now, false);
      if (inTransaction && supervisor.isInOutage()) {
        runs.finishWithoutFeed();
      }
      supervisor.tick(now);
      // A tick visits every result, and with very many must leave most of the time to the feed.
      long pause =
          Math.min(stalenessNanos() / 5, Math.max(TICK_NANOS, 10 * (System.nanoTime() - now)));
      nextTick = now + pause;
    }
    runs.proceed(now);
  }

  /**
   * @param mark every commit from before this time is among these, or came earlier
   */
  private void apply(ChangeQueue.Taken taken, long mark) {
    List<Object> entries = taken.entries();
    ChangeQueue.StaleTables lost = taken.lost();
    results.invalidate(lost);
    int lastCommit = entries.size() - 1;
    while (lastCommit >= 0 && entries.get(lastCommit) instanceof RowChange) {
      lastCommit--;
    }
    if (lastCommit < 0 && !inTransaction) {
      between(mark);
    }
    long publishAt = System.nanoTime() + PUBLISHING_NANOS;
    for (int i = 0; i < entries.size(); i++) {
      if (entries.get(i) instanceof RowChange change) {
        inTransaction = true;
        if (!lost.covers(change.table().name())) {
          texts.reading(entries, i);
          results.apply(change);
        }
        continue;
      }
      inTransaction = false;
      results.commit((ChangeQueue.StaleTables) entries.get(i));
      if (i == lastCommit) {
        between(mark);
      } else if (System.nanoTime() - publishAt > 0) {
        results.publishPending();
        publishAt = System.nanoTime() + PUBLISHING_NANOS;
      }
    }
    texts.reading(List.of(), 0);
  }

  private void between(long mark) {
    results.publishPending();
    progress.advanceTo(mark);
    runs.finishAll();
    progress.settle(System.nanoTime(), true);
    runs.finishAll();
    results.publishPending();
  }

  private void setTimer() {
    if (running == null || (results.all().isEmpty() && !progress.isAwaited())) {
      return;
    }
    long now = System.nanoTime();
    long at = now + Math.min(nextTick - now, budget.nanosUntilNext(now));
    if (timer < 0 || at - timerAt < 0) {
      vertx.cancelTimer(timer);
      timerAt = at;
      timer =
          vertx.setTimer(
              Math.max(1, TimeUnit.NANOSECONDS.toMillis(at - now) + 1),
              due -> {
                timer = -1;
                turn();
              });
    }
  }
}
