package io.rowgate.live;

import io.rowgate.codecs.Heap;
import io.rowgate.codecs.Limits;
import io.rowgate.codecs.Reply;
import io.rowgate.codecs.Row;
import io.rowgate.live.match.Interest;
import io.rowgate.live.match.InterestIndex;
import io.rowgate.live.match.Interests;
import io.rowgate.live.state.RowChange;
import io.rowgate.live.state.Texts;
import io.rowgate.live.state.Undecidable;
import io.rowgate.live.state.Upkeep;
import io.rowgate.schema.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The results of one datasource, as the feed changes them. A transaction's rows are applied as they
 * come, and nothing is published until it has ended. For the live thread, but for {@link #find}.
 */
final class Results {
  /** What all runs together may note of the changes that pass while they read. */
  private static final int MOST_NOTED_BYTES = Heap.scaled(12 << 20);

  /** By how much a result may grow within a transaction before the budget is looked at. */
  private static final int UNACCOUNTED_BYTES = 2048;

  private record Watched(InterestIndex<LiveResult> index, Texts texts) {}

  private final Map<QueryKey, LiveResult> byKey = new ConcurrentHashMap<>();

  /** By a table's name. There are two shapes while subscribers move from one to the next. */
  private final Map<String, List<Watched>> tables = new HashMap<>();

  private final List<LiveResult> pending = new ArrayList<>();

  /** Those of which the present transaction has rows in another shape. */
  private final Set<Watched> reshaped = new HashSet<>();

  private final ChangeQueue queue;
  private final FeedProgress progress;
  private final LiveTexts texts;
  private final LiveMeters meters;
  private final Consumer<LiveResult> wantsRun;
  private final long mostRowBytes;
  private final Applying applying = new Applying();
  private long notedBytes;
  private volatile long rowBytes;

  Results(
      ChangeQueue queue,
      FeedProgress progress,
      LiveTexts texts,
      LiveMeters meters,
      long mostRowBytes,
      Consumer<LiveResult> wantsRun) {
    this.queue = queue;
    this.progress = progress;
    this.texts = texts;
    this.meters = meters;
    this.mostRowBytes = mostRowBytes;
    this.wantsRun = wantsRun;
  }

  @Nullable LiveResult find(QueryKey key) {
    return byKey.get(key);
  }

  Collection<LiveResult> all() {
    return byKey.values();
  }

  /** Any thread may ask. */
  long rowBytes() {
    return rowBytes;
  }

  /** How much of the budget for rows is taken; over 1 while rows wait to be sent and forgotten. */
  double fullness() {
    return rowBytes / (double) mostRowBytes;
  }

  long excessBytes() {
    return rowBytes - mostRowBytes;
  }

  void add(LiveResult result) {
    byKey.put(result.key, result);
  }

  void drop(LiveResult result) {
    byKey.remove(result.key);
    result.dropped = true;
    result.answers = false;
    result.upkeep = null;
    follow(result, List.of());
    charge(result, 0);
    Run run = result.run;
    if (run != null) {
      abandonChanges(run);
    }
  }

  /** Puts these interests in place of the result's former ones. */
  void follow(LiveResult result, List<Interest> interests) {
    for (Interest interest : interests) {
      watched(interest.table()).index.add(interest, result);
    }
    for (Interest former : result.interests) {
      Watched watched = watched(former.table());
      watched.index.remove(former);
      String name = former.table().name();
      if (watched.index.isEmpty()
          && tables.computeIfPresent(
                  name,
                  (same, shapes) -> shapes.remove(watched) && shapes.isEmpty() ? null : shapes)
              == null) {
        queue.unwatch(name);
      }
    }
    result.interests = interests;
  }

  void apply(RowChange change) {
    List<Watched> shapes = tables.getOrDefault(change.table().name(), List.of());
    for (int i = 0; i < shapes.size(); i++) {
      Watched watched = shapes.get(i);
      if (watched.index.table().equals(change.table())) {
        applying.change = change;
        applying.texts = watched.texts;
        watched.index.forEachConcerned(change, watched.texts, applying);
      } else {
        reshaped.add(watched);
      }
    }
  }

  /** Ends a transaction. */
  void commit(ChangeQueue.StaleTables stale) {
    invalidate(stale);
    if (!reshaped.isEmpty()) {
      reshaped.forEach(shape -> shape.index.forEachOwner(this::invalidate));
      reshaped.clear();
    }
  }

  void invalidate(ChangeQueue.StaleTables stale) {
    if (stale.all()) {
      all().forEach(this::invalidate);
    }
    for (String table : stale.tables()) {
      tables
          .getOrDefault(table, List.of())
          .forEach(shape -> shape.index.forEachOwner(this::invalidate));
    }
  }

  /** Anything that it reads may have changed, also for a run that is under way. */
  void invalidate(LiveResult result) {
    Run run = result.run;
    if (run != null) {
      abandonChanges(run);
    }
    markStale(result);
  }

  void markStale(LiveResult result) {
    if (!result.stale) {
      result.stale = true;
      // The time that the change took to get here counts towards the bound too.
      result.staleSince = progress.passed();
      result.answers = false;
      result.upkeep = null;
      account(result);
    }
    wantsRun.accept(result);
  }

  /** Between transactions, sends what the feed has changed. */
  void publishPending() {
    for (int i = 0; i < pending.size(); i++) {
      LiveResult result = pending.get(i);
      result.pending = false;
      Reply.Page page = pageOf(result);
      if (page != null && publish(result, page)) {
        meters.fromFeed().increment();
        Run run = result.run;
        if (run != null) {
          run.overtaken = true;
        }
      }
    }
    pending.clear();
  }

  /** That of its upkeep; null, and the result stale, if the upkeep cannot tell. */
  Reply.@Nullable Page pageOf(LiveResult result) {
    Upkeep upkeep = result.upkeep;
    try {
      return upkeep == null ? null : upkeep.page(texts.of(result.plan.table()));
    } catch (Undecidable unknown) {
      result.spareRows = Math.min(Limits.ITEMS, 2 * result.spareRows);
      markStale(result);
      return null;
    }
  }

  /** Whether the page differs from the last. */
  boolean publish(LiveResult result, Reply.Page page) {
    result.reply = null;
    boolean differs = result.subscribers.publish(result.plan, page);
    account(result);
    if (fullness() > 1) {
      // From now on it runs again when it is concerned, and holds no rows or link values for that.
      result.upkeep = null;
      result.shedding = true;
      result.answers = false;
      if (result.interests.stream().anyMatch(Interest::isOfOneResult)) {
        follow(result, Interests.of(result.plan, Interests.Extent.UNKNOWN));
      }
      account(result);
    }
    return differs;
  }

  /** Takes in one change that a run has noted, or that comes from the feed. */
  void apply(LiveResult result, Interest interest, RowChange change, Texts ofTable) {
    Upkeep upkeep = result.upkeep;
    if (upkeep == null) {
      if (!result.stale && interest.concerns(change, ofTable)) {
        markStale(result);
      } else if (interest.mayEndPaging(change)) {
        result.cursorInDoubt = true;
        result.answers = false;
      }
      return;
    }
    try {
      upkeep.apply(change.before(), change.after(), ofTable);
    } catch (Undecidable unknown) {
      markStale(result);
      return;
    }
    if (upkeep.heapBytes() - result.rowBytes > UNACCOUNTED_BYTES) {
      account(result);
      if (fullness() > 1) {
        markStale(result);
        return;
      }
    }
    if (!result.pending && upkeep.isChanged()) {
      result.pending = true;
      pending.add(result);
    }
  }

  Texts textsOf(Table table) {
    return texts.of(table);
  }

  /** Lets go of what a run has noted. */
  void release(Run run) {
    notedBytes -= run.changeBytes;
    run.changeBytes = 0;
    run.changes.clear();
  }

  void abandonChanges(Run run) {
    run.missedChanges = true;
    release(run);
  }

  /** Charges it for the rows that it holds now. */
  void account(LiveResult result) {
    Upkeep upkeep = result.upkeep;
    Revision current = result.subscribers.current();
    long bytes = upkeep == null ? 0 : upkeep.heapBytes();
    if (upkeep == null && current != null) {
      for (Row row : current.page().rows().stored()) {
        bytes += row.heapBytes();
      }
    }
    for (int i = 0; i < result.interests.size(); i++) {
      bytes += result.interests.get(i).heapBytes();
    }
    charge(result, result.dropped ? 0 : bytes);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes it.
  private void charge(LiveResult result, long bytes) {
    rowBytes += bytes - result.rowBytes;
    result.rowBytes = bytes;
  }

  private Watched watched(Table table) {
    List<Watched> shapes = tables.computeIfAbsent(table.name(), none -> new ArrayList<>(1));
    for (Watched shape : shapes) {
      if (shape.index.table().equals(table)) {
        return shape;
      }
    }
    queue.watch(table.name());
    shapes.add(new Watched(new InterestIndex<>(table), texts.of(table)));
    return shapes.get(shapes.size() - 1);
  }

  /** Applies one change from the feed to each result that it may concern. */
  @SuppressWarnings("NullAway.Init") // Both are set before each use.
  private final class Applying implements BiConsumer<LiveResult, Interest> {
    RowChange change;
    Texts texts;

    @Override
    public void accept(LiveResult result, Interest interest) {
      Run run = result.run;
      if (run != null && !run.missedChanges) {
        run.changes.add(change);
        run.changeBytes += change.heapBytes();
        notedBytes += change.heapBytes();
        if (notedBytes > MOST_NOTED_BYTES) {
          abandonChanges(run);
        }
      }
      apply(result, interest, change, texts);
    }
  }
}
