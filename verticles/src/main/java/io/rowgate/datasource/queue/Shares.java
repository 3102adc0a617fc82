package io.rowgate.datasource.queue;

import io.rowgate.datasource.queue.WorkQueue.JobBatch;
import io.rowgate.sql.session.TimeLimit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may take a connection, so that no client or table takes the others'. The {@link
 * WorkQueue}'s monitor guards it.
 *
 * <p>Nobody knows beforehand which work will be slow. So the last connections are lent only
 * briefly: work that outstays that is cancelled, and then has to wait for one of the others.
 */
public final class Shares {
  enum ConnectionShare {
    NONE,
    FULL,
    /** For about {@link TimeLimit#BRIEF_MILLIS}. */
    BRIEF
  }

  private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(TimeLimit.BRIEF_MILLIS);

  /** Until a batch has run this long, waiting for it is better than a try that may be wasted. */
  private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** How long work that outstayed a brief grant gets no other. */
  private static final long PENALTY_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** After so many scans in a row that were not slow, the next is worth trying past their share. */
  static final int QUICK_SCANS = 64;

  private record Source(Lane lane, @Nullable Object client) {
    Source {
      client = lane.kind() == Lane.LaneKind.SCAN ? client : null;
    }
  }

  private final Map<Lane.LaneKind, Lane.LaneLimits> limits;
  private final LongToIntFunction connections;
  private final List<JobBatch> running = new ArrayList<>();
  private final Map<Source, Long> penalizedAt = new HashMap<>();
  private int quickScans;

  /**
   * @param connections how many there are to share at a given time
   */
  public Shares(Map<Lane.LaneKind, Lane.LaneLimits> limits, LongToIntFunction connections) {
    this.limits = limits;
    this.connections = connections;
  }

  Lane.LaneLimits limitsOf(Lane lane) {
    return Objects.requireNonNull(limits.get(lane.kind()));
  }

  /** What the client's next job in the lane may have now. */
  ConnectionShare grant(Lane lane, Job<?> next, long now) {
    Lane.LaneLimits limit = limitsOf(lane);
    if (limit.ownConnection()) {
      return ConnectionShare.FULL;
    }
    int free = connections.applyAsInt(now);
    int reserve = free >= 6 ? 2 : free >= 2 ? 1 : 0;
    int room = free - reserve;
    int ofKind = 0;
    int ofClient = 0;
    int alike = 0;
    boolean triesAlready = false;
    boolean anySlow = false;
    for (JobBatch batch : running) {
      if (limitsOf(batch.lane()).ownConnection()) {
        continue;
      }
      free--;
      anySlow |= now - batch.startedAt() >= SLOW_NANOS;
      int likeness = likeness(batch, lane, next.client);
      if (batch.brief()) {
        triesAlready |= likeness == 2;
      } else {
        room--;
        ofKind += batch.lane().kind() == lane.kind() ? 1 : 0;
        ofClient += likeness >= 1 ? 1 : 0;
        alike += likeness == 2 ? 1 : 0;
      }
    }
    if (free <= 0) {
      return ConnectionShare.NONE;
    }
    // The last full grant, and those past a kind's total, are for whoever has none.
    if (room > Math.min(alike, 1) && (ofKind < limit.total() || ofClient == 0)) {
      return ConnectionShare.FULL;
    }
    boolean worthTrying =
        switch (lane.kind()) {
          case LOOKUP, SHARED_WRITE -> alike == 0;
          case SCAN -> alike == 0 && anySlow;
          case WAITING_WRITE -> anySlow;
        };
    // Quick queries need not leave the database idle while half of the pool is.
    boolean isSpare =
        lane.kind() == Lane.LaneKind.SCAN
            && quickScans == QUICK_SCANS
            && !anySlow
            && free > reserve;
    return (isSpare || (worthTrying && !triesAlready))
            && next.canBeCutShort()
            && !penalizedAt.containsKey(new Source(lane, next.client))
        ? ConnectionShare.BRIEF
        : ConnectionShare.NONE;
  }

  /** How much the client has of what it asks for here. Whoever has least goes first. */
  int held(Lane lane, Object client) {
    int held = 0;
    for (JobBatch batch : running) {
      int likeness = likeness(batch, lane, client);
      held += lane.kind().isForAllClients() ? likeness / 2 : likeness;
    }
    return held;
  }

  void started(JobBatch batch) {
    running.add(batch);
  }

  /**
   * @param inVain whether all its jobs went back to the queue
   */
  void ended(JobBatch batch, boolean inVain, long now) {
    running.removeIf(other -> other.worker() == batch.worker());
    if (batch.lane().kind() == Lane.LaneKind.SCAN) {
      quickScans = now - batch.startedAt() < SLOW_NANOS ? Math.min(QUICK_SCANS, quickScans + 1) : 0;
    }
    if (inVain && batch.brief() && now - batch.startedAt() >= BRIEF_NANOS) {
      penalizedAt.put(new Source(batch.lane(), batch.jobs().get(0).client), now);
    }
  }

  void sweep(long now) {
    penalizedAt.values().removeIf(since -> now - since > PENALTY_NANOS);
  }

  /** 1 if the batch is the same kind of work for this client, and 2 if on the same table too. */
  private static int likeness(JobBatch batch, Lane lane, Object client) {
    if (batch.lane().kind() != lane.kind()
        || !(lane.kind().isForAllClients() || batch.jobs().get(0).client.equals(client))) {
      return 0;
    }
    return Objects.equals(batch.lane().table(), lane.table()) ? 2 : 1;
  }
}
