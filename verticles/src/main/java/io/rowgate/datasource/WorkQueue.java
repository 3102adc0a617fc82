package io.rowgate.datasource;

import io.rowgate.schema.Table;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The bounded queue of one datasource. Event loops add jobs; workers take whatever is waiting in
 * one lane as a batch, and nothing ever waits for company. Lanes take turns. When it is full,
 * {@link #offer} refuses. All state is guarded by its monitor.
 */
@SuppressWarnings("EnumOrdinal")
final class WorkQueue {
  /**
   * Jobs for one worker.
   *
   * @param onlyOne whether no other batch of its lane is running
   */
  record Batch(Lane lane, List<Job<?>> jobs, boolean onlyOne, int worker, long startedAt) {}

  private static final class LaneState {
    final Lane lane;
    final Deque<Job<?>> waiting = new ArrayDeque<>();
    final List<Batch> running = new ArrayList<>(2);

    LaneState(Lane lane) {
      this.lane = lane;
    }
  }

  private final int capacity;
  private final int perTable;
  private final Map<Table, Integer> runningByTable = new HashMap<>();
  private final Map<Lane.Kind, Lane.Limits> limits;
  private final Map<Lane, LaneState> lanes = new HashMap<>();
  private final Set<LaneState> turns = new LinkedHashSet<>();
  private final int[] runningByKind = new int[Lane.Kind.values().length];
  private final Deque<Integer> idleWorkers = new ArrayDeque<>();
  private int waiting;
  private int peakWaiting;

  /**
   * @param perTable how many batches may run at once on one table, in all its lanes
   */
  WorkQueue(int capacity, int perTable, Map<Lane.Kind, Lane.Limits> limits) {
    this.perTable = perTable;
    this.capacity = capacity;
    this.limits = limits;
  }

  synchronized boolean offer(Lane lane, Job<?> job) {
    if (waiting >= capacity) {
      return false;
    }
    readmit(lane, job);
    return true;
  }

  /** For a job that was admitted once, and so is already counted in the bound on memory. */
  synchronized void readmit(Lane lane, Job<?> job) {
    LaneState state = lanes.computeIfAbsent(lane, LaneState::new);
    if (state.waiting.isEmpty()) {
      turns.add(state);
    }
    job.queuedAt = System.nanoTime();
    state.waiting.add(job);
    peakWaiting = Math.max(peakWaiting, ++waiting);
  }

  /** A batch for an idle worker, if there are both. */
  synchronized @Nullable Batch assign() {
    Integer worker = idleWorkers.peek();
    Batch batch = worker == null ? null : take(worker);
    if (batch != null) {
      idleWorkers.pop();
    }
    return batch;
  }

  /** The same worker's next batch; without one it becomes idle. */
  synchronized @Nullable Batch finish(Batch done) {
    LaneState state = lanes.get(done.lane);
    runningByKind[done.lane.kind().ordinal()]--;
    runningByTable.computeIfPresent(done.lane.table(), (table, n) -> n == 1 ? null : n - 1);
    if (state != null) {
      state.running.removeIf(batch -> batch.worker == done.worker);
      forgetIfUnused(state);
    }
    Batch next = take(done.worker);
    if (next == null) {
      addIdleWorker(done.worker);
    }
    return next;
  }

  /** The latest to be idle is the first to be used, while its caches are warm. */
  synchronized void addIdleWorker(int worker) {
    idleWorkers.push(worker);
  }

  /** Removes the jobs that were queued before this {@link System#nanoTime}. */
  synchronized List<Job<?>> removeOlderThan(long nanos) {
    List<Job<?>> expired = new ArrayList<>();
    for (Iterator<LaneState> states = turns.iterator(); states.hasNext(); ) {
      LaneState state = states.next();
      while (!state.waiting.isEmpty() && state.waiting.getFirst().queuedAt - nanos < 0) {
        expired.add(state.waiting.removeFirst());
      }
      if (state.waiting.isEmpty()) {
        states.remove();
        forgetIfUnused(state);
      }
    }
    waiting -= expired.size();
    return expired;
  }

  synchronized int waiting() {
    return waiting;
  }

  synchronized int peakWaiting() {
    return peakWaiting;
  }

  private @Nullable Batch take(int worker) {
    long now = System.nanoTime();
    for (LaneState state : turns) {
      Lane.Limits limit = Objects.requireNonNull(limits.get(state.lane.kind()));
      if (mayStart(state, limit, now)) {
        return start(state, limit.batchWeight(), worker, now);
      }
    }
    return null;
  }

  private boolean mayStart(LaneState state, Lane.Limits limit, long now) {
    int moving = 0;
    for (Batch batch : state.running) {
      moving += now - batch.startedAt < limit.stallNanos() ? 1 : 0;
    }
    return moving < limit.usual()
        && state.running.size() < limit.whenStalled()
        && runningByKind[state.lane.kind().ordinal()] < limit.total()
        && runningByTable.getOrDefault(state.lane.table(), 0) < perTable;
  }

  private Batch start(LaneState state, int maxWeight, int worker, long now) {
    List<Job<?>> jobs = new ArrayList<>(Math.min(state.waiting.size(), maxWeight));
    for (int weight = 0; weight < maxWeight && !state.waiting.isEmpty(); ) {
      Job<?> job = state.waiting.removeFirst();
      jobs.add(job);
      weight += job.weight();
    }
    waiting -= jobs.size();
    turns.remove(state);
    if (!state.waiting.isEmpty()) {
      turns.add(state);
    }
    runningByKind[state.lane.kind().ordinal()]++;
    Table table = state.lane.table();
    if (table != null) {
      runningByTable.merge(table, 1, Integer::sum);
    }
    Batch batch = new Batch(state.lane, jobs, state.running.isEmpty(), worker, now);
    state.running.add(batch);
    return batch;
  }

  private void forgetIfUnused(LaneState state) {
    if (state.running.isEmpty() && state.waiting.isEmpty()) {
      lanes.remove(state.lane);
    }
  }
}
