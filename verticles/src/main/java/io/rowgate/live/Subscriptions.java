package io.rowgate.live;

import io.rowgate.codecs.RowgateException;
import io.rowgate.plan.Caller;
import io.rowgate.plan.Plan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Joins each subscription to the result of its query, and to another when the schema changes what
 * that query means for its caller. For the live thread.
 */
final class Subscriptions {
  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final LiveEngine engine;
  private final Results results;
  private final LiveQueries.Shared shared;

  /** Those whose query cannot be planned now, as when its table is gone. */
  private final Set<LiveSubscription> unplanned = new HashSet<>();

  /** Results with newcomers, who share one wait for the feed. */
  private Set<LiveResult> arrivals = new HashSet<>();

  private final AtomicInteger count = new AtomicInteger();

  Subscriptions(LiveEngine engine, Results results, LiveQueries.Shared shared) {
    this.engine = engine;
    this.results = results;
    this.shared = shared;
  }

  /** Any thread may ask. */
  int count() {
    return count.get();
  }

  void add(LiveSubscription subscription) {
    count.incrementAndGet();
    join(subscription);
  }

  void remove(LiveSubscription subscription) {
    count.decrementAndGet();
    leave(subscription);
    shared.queries().giveBack(subscription.bytes);
  }

  /** Waits for the feed on behalf of all who have come in this turn. */
  void admitArrivals() {
    if (!arrivals.isEmpty()) {
      Set<LiveResult> theirs = arrivals;
      arrivals = new HashSet<>();
      engine
          .progress()
          .awaitNow(
              TIMEOUT_NANOS,
              passed -> theirs.stream().filter(result -> !result.dropped).forEach(engine::settle));
    }
  }

  /** Starts a result that has no subscriber, and is for requests. */
  void keep(QueryKey key, Plan.PageRead plan, Caller caller) {
    long bytes = shared.bytesOf(plan);
    if (results.find(key) == null
        && results.fullness() < 0.75
        && engine.isFed(plan)
        && shared.queries().tryTake(bytes, shared.queries().limit() / 2)) {
      LiveResult result = new LiveResult(key, plan, caller, this, true, System.nanoTime());
      result.ownBytes = bytes;
      result.askedAt = System.nanoTime();
      results.add(result);
      engine.runs().schedule(result);
    }
  }

  /** For a result with no subscriber. */
  void drop(LiveResult result) {
    results.drop(result);
    shared.queries().giveBack(result.ownBytes);
    result.ownBytes = 0;
  }

  /** After the schema has changed. */
  void planAllAgain() {
    List<LiveSubscription> all = new ArrayList<>(unplanned);
    for (LiveResult result : results.all()) {
      all.addAll(result.subscribers.all());
    }
    all.forEach(this::join);
    for (LiveResult result : results.all()) {
      if (result.subscribers.isEmpty() && engine.planAgain(result) == null) {
        drop(result);
      }
    }
  }

  private void join(LiveSubscription subscription) {
    Caller caller = subscription.audience.caller();
    Plan.PageRead plan;
    try {
      plan = shared.plan(subscription.query, caller);
    } catch (RowgateException refusal) {
      leave(subscription);
      unplanned.add(subscription);
      subscription.report(LiveStatus.of(refusal));
      return;
    }
    QueryKey key = new QueryKey(subscription.query, plan);
    LiveResult result = results.find(key);
    if (result != null && result == subscription.result) {
      return;
    }
    leave(subscription);
    long now = System.nanoTime();
    if (result == null) {
      result =
          new LiveResult(
              key, plan, caller, subscription.audience.client(), engine.isFed(plan), now);
      results.add(result);
    } else if (result.subscribers.isEmpty()) {
      shared.queries().giveBack(result.ownBytes);
      result.ownBytes = 0;
      result.client = result.scheduled ? result.client : subscription.audience.client();
      result.staleSince = now;
      // What went wrong before is no news to a newcomer, who waits for a fresh result anyway.
      result.failure = null;
      result.recovering = null;
    }
    subscription.query = result.key.query();
    subscription.result = result;
    subscription.since = now;
    result.subscribers.add(subscription);
    if (!result.stale || result.run != null) {
      arrivals.add(result);
    }
    if (result.stale) {
      engine.runs().schedule(result);
    }
  }

  private void leave(LiveSubscription subscription) {
    unplanned.remove(subscription);
    LiveResult result = subscription.result;
    subscription.result = null;
    if (result == null) {
      return;
    }
    result.subscribers.remove(subscription);
    if (result.subscribers.isEmpty()) {
      result.idleSince = System.nanoTime();
      // One that has yet to be read would only hold up the queries that its caller still wants.
      boolean begun = result.lastRunNanos > 0 || result.run != null;
      if (begun && shared.queries().tryTake(subscription.bytes, shared.queries().limit() / 4)) {
        result.ownBytes = subscription.bytes;
      } else {
        drop(result);
      }
    }
  }
}
