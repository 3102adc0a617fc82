package io.rowgate.datasource;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.LocalCodec;
import io.rowgate.codecs.RowgateException;
import io.rowgate.codecs.Text;
import io.rowgate.config.ServerConfig;
import io.rowgate.datasource.WorkQueue.Batch;
import io.vertx.core.Context;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Takes a datasource's jobs to its worker verticles, of which there is one for each connection.
 *
 * <p>The event bus bounds nothing and deals messages round-robin even to a busy worker. So jobs
 * wait in the {@link WorkQueue}, and a batch is sent only to a worker that is idle, at the
 * datasource's address with that worker's number. It is sent when the event loop has read all that
 * is ready.
 */
final class Dispatcher {
  private static final int BATCH_ROWS = 256;

  /** The batches of reads that may be at a server while each core works on another. */
  private static final int LOOKUPS_IN_FLIGHT = 2;

  private final Vertx vertx;
  private final String name;
  private final String address;
  private final ServerConfig server;
  private final int workers;
  private final WorkQueue queue;
  private final Consumer<Batch> runner;
  private final AtomicBoolean dispatchScheduled = new AtomicBoolean();
  private final LongAdder submitted = new LongAdder();
  private final LongAdder rejected = new LongAdder();
  private final LongAdder completed = new LongAdder();

  Dispatcher(
      Vertx vertx,
      String name,
      ServerConfig server,
      int workers,
      Backend backend,
      Consumer<Batch> runner) {
    this.vertx = vertx;
    this.name = name;
    this.server = server;
    this.workers = workers;
    this.runner = runner;
    address = "rowgate.datasource." + name + ".";
    queue =
        new WorkQueue(server.maxQueueSize(), workers < 4 ? workers : workers - 2, limits(backend));
  }

  /** No one table, and no one kind of slow work, may take every connection. */
  private static Map<Lane.Kind, Lane.Limits> limits(Backend backend) {
    int readers = backend.readPool().size();
    int perTable = Math.max(1, readers / 2);
    int inFlight = backend.isInProcess() ? 0 : LOOKUPS_IN_FLIGHT;
    int lookups = Math.min(perTable, Runtime.getRuntime().availableProcessors() + inFlight);
    int scans = Math.max(1, (readers - 1) / 2);
    int writers = backend.writePool().size();
    int groups = backend.committer().isSerial() ? 1 : Math.max(1, writers / 2);
    return Map.of(
        Lane.Kind.LOOKUP,
        new Lane.Limits(lookups, perTable, MILLISECONDS.toNanos(5), readers, BATCH_ROWS),
        Lane.Kind.SCAN,
        new Lane.Limits(scans, scans, 0, scans, 1),
        Lane.Kind.SHARED_WRITE,
        new Lane.Limits(1, groups, MILLISECONDS.toNanos(20), writers, BATCH_ROWS),
        Lane.Kind.WAITING_WRITE,
        new Lane.Limits(1, 1, 0, groups, BATCH_ROWS));
  }

  Future<?> deployWorkers(int threads, Supplier<Future<?>> drained) {
    LocalCodec.register(vertx.eventBus(), Batch.class);
    AtomicInteger numbers = new AtomicInteger();
    return vertx.deployVerticle(
        () -> new WorkerVerticle(this, numbers.getAndIncrement(), drained),
        new DeploymentOptions()
            .setThreadingModel(ThreadingModel.WORKER)
            .setInstances(workers)
            .setWorkerPoolName("rowgate-" + name)
            .setWorkerPoolSize(threads)
            // Under load a worker goes from batch to batch without returning.
            .setMaxWorkerExecuteTime(365)
            .setMaxWorkerExecuteTimeUnit(TimeUnit.DAYS));
  }

  String addressOf(int worker) {
    return address + worker;
  }

  void addWorker(int worker) {
    queue.addIdleWorker(worker);
  }

  /**
   * @throws RowgateException {@code queue_full}
   */
  void submit(Lane lane, Job<?> job, Context context) {
    if (!queue.offer(lane, job)) {
      rejected.increment();
      throw ErrorCode.QUEUE_FULL.because(
          "Datasource " + Text.quote(name) + " has " + server.maxQueueSize() + " requests waiting");
    }
    submitted.increment();
    if (!dispatchScheduled.get() && dispatchScheduled.compareAndSet(false, true)) {
      context.runOnContext(
          afterReading -> {
            dispatchScheduled.set(false);
            dispatch();
          });
    }
  }

  /** Puts back a job that a worker could not do in its present company. */
  void resubmit(Lane lane, Job<?> job) {
    completed.decrement();
    queue.readmit(lane, job);
  }

  /** Runs on a worker until there is nothing left that it may take. */
  void work(Batch first) {
    for (Batch batch = first; batch != null; ) {
      try {
        runner.accept(batch);
      } finally {
        completed.add(batch.jobs().size());
        batch = queue.finish(batch);
      }
      dispatch();
    }
  }

  /**
   * Refuses the jobs that have waited too long, and starts those behind a stalled batch.
   *
   * @return how many were refused
   */
  int sweep() {
    int timeout = server.acquireTimeoutMs();
    List<Job<?>> expired = queue.removeOlderThan(System.nanoTime() - MILLISECONDS.toNanos(timeout));
    if (!expired.isEmpty()) {
      RowgateException failure =
          ErrorCode.DB_TIMEOUT.because(
              "No connection to datasource %s was free for %d ms (pool of %d, %d requests waiting)"
                  .formatted(Text.quote(name), timeout, workers, queue.waiting()));
      expired.forEach(job -> job.fail(failure));
      Job.deliver(expired);
    }
    dispatch();
    return expired.size();
  }

  QueueStats stats() {
    return new QueueStats(
        queue.waiting(), queue.peakWaiting(), submitted.sum(), rejected.sum(), completed.sum());
  }

  private void dispatch() {
    for (Batch batch; (batch = queue.assign()) != null; ) {
      vertx.eventBus().send(addressOf(batch.worker()), batch);
    }
  }
}
