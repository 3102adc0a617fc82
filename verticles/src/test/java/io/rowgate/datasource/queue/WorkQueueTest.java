package io.rowgate.datasource.queue;

import static io.rowgate.datasource.queue.Lane.LaneKind.LOOKUP;
import static io.rowgate.datasource.queue.Lane.LaneKind.SCAN;
import static io.rowgate.datasource.queue.Lane.LaneKind.WAITING_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.datasource.queue.WorkQueue.JobBatch;
import io.rowgate.metrics.ManualClock;
import io.rowgate.sql.session.TimeLimit;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Whose turn it is. Lanes are told apart by their rows here, which needs no table. */
final class WorkQueueTest {
  private static final int CAPACITY = 64;
  private static final Lane READS = new Lane(LOOKUP, null, null);
  private static final Lane QUERIES = new Lane(SCAN, null, null);

  private final ManualClock clock = new ManualClock();
  private final WorkQueue queue =
      new WorkQueue(
          CAPACITY,
          new Shares(
              Map.of(
                  LOOKUP, new Lane.LaneLimits(1, 1, 0, 8, 4, false),
                  SCAN, new Lane.LaneLimits(8, 8, 0, 3, 1, false),
                  WAITING_WRITE, new Lane.LaneLimits(1, 1, 0, 4, 1, false)),
              now -> 8),
          clock);

  @Test
  void aClientsBacklogIsNotAheadOfAnothersFirstJob() {
    offer(READS, "busy", 20);
    offer(READS, "quiet", 1);
    queue.addIdleWorker(0);

    JobBatch second = queue.finish(queue.assign());

    assertThat(second.jobs())
        .map(job -> job.client)
        .containsExactly("quiet", "busy", "busy", "busy");
  }

  @Test
  void aClientWithNoQueryRunningGetsAConnectionPastTheOthersShare() {
    IntStream.range(0, 8).forEach(queue::addIdleWorker);
    offer(QUERIES, "busy", 6);
    assertThat(assignAll()).hasSize(3);

    offer(QUERIES, "quiet", 2);

    assertThat(assignAll()).map(WorkQueueTest::clientOf).containsExactly("quiet");
  }

  @Test
  void quickQueriesBorrowSpareConnectionsUntilOneIsSlow() {
    IntStream.range(0, 8).forEach(queue::addIdleWorker);
    for (int i = 0; i < Shares.QUICK_SCANS; i++) {
      offer(QUERIES, "busy", 1);
      queue.finish(queue.assign());
    }
    for (int i = 0; i < 20; i++) {
      queue.offer(QUERIES, new Job.ScanJob<>(session -> "", session -> "", "busy", null, null));
    }

    List<JobBatch> running = assignAll();
    assertThat(running).map(JobBatch::brief).containsExactly(false, false, false, true, true, true);

    clock.advanceMillis(50);
    assertThat(running.stream().map(queue::finish).filter(next -> next != null))
        .map(JobBatch::brief)
        .containsExactly(false, false, false);
    assertThat(assignAll()).isEmpty();
  }

  @Test
  void aFreedConnectionGoesToWhoeverHoldsLeast() {
    IntStream.range(0, 2).forEach(queue::addIdleWorker);
    IntStream.range(0, 10).forEach(row -> offer(new Lane(WAITING_WRITE, null, row), "busy", 1));
    List<JobBatch> running = assignAll();
    offer(new Lane(WAITING_WRITE, null, "last"), "quiet", 1);

    assertThat(clientOf(queue.finish(running.get(0)))).isEqualTo("quiet");
  }

  @Test
  void aQueueThatOneClientHasFilledHasSomeRoomForOthers() {
    assertThat(offer(READS, "busy", 2 * CAPACITY)).isEqualTo(CAPACITY);

    assertThat(IntStream.range(0, CAPACITY).map(client -> offer(READS, client, 1)).sum())
        .isEqualTo(CAPACITY / 8);
  }

  @Test
  void aWorkerWhoseRunnerThrowsAnswersThatBatchAndGoesOnToTheNext() throws Exception {
    Vertx vertx = Vertx.vertx();
    try {
      Dispatcher dispatcher =
          new Dispatcher(
              vertx,
              "main",
              queue,
              1,
              60_000,
              batch -> {
                if (clientOf(batch).equals("first")) {
                  throw new OutOfMemoryError("in the runner");
                }
                batch.jobs().forEach(job -> job.fail(new IllegalStateException("was run")));
                Job.deliver(batch.jobs());
              });
      Future<Object> first = submit(vertx, "first");
      Future<Object> second = submit(vertx, "second");
      dispatcher.addWorker(0);

      dispatcher.work(queue.assign());

      Future.join(first, second).otherwiseEmpty().await(30, TimeUnit.SECONDS);
      assertThat(first.cause()).hasMessage("in the runner");
      assertThat(second.cause()).hasMessage("was run");
      offer(QUERIES, "third", 1);
      assertThat(queue.assign()).as("the worker is idle again").isNotNull();
    } finally {
      vertx.close().await();
    }
  }

  @Test
  void onlyJobsThatHaveWaitedTooLongExpire() {
    long limit = TimeUnit.MILLISECONDS.toNanos(100);
    offer(READS, "early", 1);
    clock.advanceMillis(60);
    offer(READS, "late", 1);

    clock.advanceMillis(40);
    assertThat(queue.removeOlderThan(limit)).isEmpty();
    clock.advanceMillis(1);
    assertThat(queue.removeOlderThan(limit)).map(job -> job.client).containsExactly("early");
    assertThat(queue.waiting()).isOne();
  }

  @Test
  void aStalledBatchLetsAnotherOfItsLaneStart() {
    Lane.LaneLimits limits =
        new Lane.LaneLimits(1, 2, TimeUnit.MILLISECONDS.toNanos(5), 8, 1, false);
    WorkQueue stalling =
        new WorkQueue(CAPACITY, new Shares(Map.of(LOOKUP, limits), now -> 8), clock);
    for (int i = 0; i < 3; i++) {
      stalling.addIdleWorker(i);
      stalling.offer(READS, new Job.ScanJob<>(session -> "", null, "client", null, null));
    }
    assertThat(stalling.assign()).isNotNull();

    clock.advanceMillis(4);
    assertThat(stalling.assign()).isNull();
    clock.advanceMillis(1);
    assertThat(stalling.assign()).isNotNull();
    clock.advanceMillis(5);
    assertThat(stalling.assign()).as("two is the most").isNull();
  }

  @Test
  void workThatOutstaysABriefGrantGetsNoOtherForFiveSeconds() {
    IntStream.range(0, 8).forEach(queue::addIdleWorker);
    for (int client = 0; client < 6; client++) {
      offer(QUERIES, client, 1);
    }
    assertThat(assignAll()).hasSize(6).noneMatch(JobBatch::brief);
    queue.offer(QUERIES, new Job.ScanJob<>(session -> "", session -> "", "last", null, null));
    assertThat(queue.assign()).as("the others may yet be quick").isNull();

    clock.advanceMillis(50);
    JobBatch tried = queue.assign();
    assertThat(tried.brief()).isTrue();
    clock.advanceMillis(TimeLimit.BRIEF_MILLIS);
    queue.putBack(tried, tried.jobs());
    assertThat(queue.finish(tried)).isNull();

    clock.advanceMillis(5_000);
    queue.removeOlderThan(Long.MAX_VALUE);
    assertThat(queue.assign()).isNull();
    clock.advanceMillis(1);
    queue.removeOlderThan(Long.MAX_VALUE);
    assertThat(queue.assign().brief()).isTrue();
  }

  private Future<Object> submit(Vertx vertx, String client) {
    Promise<Object> answer = Promise.promise();
    queue.offer(
        QUERIES,
        new Job.ScanJob<>(session -> "", null, client, vertx.getOrCreateContext(), answer));
    return answer.future();
  }

  /** How many were taken. */
  private int offer(Lane lane, Object client, int jobs) {
    int taken = 0;
    for (int i = 0; i < jobs; i++) {
      taken +=
          queue.offer(lane, new Job.ScanJob<>(session -> "", null, client, null, null)) ? 1 : 0;
    }
    return taken;
  }

  private List<JobBatch> assignAll() {
    List<JobBatch> batches = new ArrayList<>();
    for (JobBatch batch; (batch = queue.assign()) != null; ) {
      batches.add(batch);
    }
    return batches;
  }

  private static Object clientOf(JobBatch batch) {
    return batch.jobs().get(0).client;
  }
}
