package io.rowgate.mysql.binlog;

import io.rowgate.codecs.Heap;
import io.rowgate.codecs.Row;
import io.rowgate.feed.source.Cascade;
import io.rowgate.feed.source.Cascade.Branch;
import io.rowgate.feed.source.Cascade.Children;
import io.rowgate.feed.source.CascadeStep;
import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.SideEffects.ForeignKey;
import io.rowgate.schema.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which parents have no children, since the log does not say whether a cascade found any.
 *
 * <p>A {@link ChildCounter} adds a tally and then fills it from the table. The tailer keeps it true
 * from then on: it adds every new child at once, but takes one away only after that read, so a
 * tally is never too low. Whatever the log does not spell out drops the tally, to be counted anew.
 */
final class ChildCounts {
  private static final int BYTES_PER_COUNT = 40;
  private static final int MOST_COUNTS = Heap.scaled(16 << 20) / BYTES_PER_COUNT;

  /** Changed under the lock. The reader takes that only for a table that is here. */
  private final Map<String, List<ChildTally>> byChild = new ConcurrentHashMap<>();

  private int counts;
  private boolean hasGaps = true;

  // The reader's own.
  private BinlogOffset boundary = new BinlogOffset(0, 0);
  private long lastOrdinal;
  private boolean repeated;
  private boolean dropped;

  void startAt(BinlogOffset start) {
    boundary = start;
    lastOrdinal = 0;
    forgetAll();
    commit(start);
  }

  void row(long ordinal, Table table, @Nullable Row before, @Nullable Row after) {
    // A reader that reconnects gives its transaction again.
    repeated = ordinal <= lastOrdinal;
    lastOrdinal = Math.max(lastOrdinal, ordinal);
    if (!repeated && byChild.containsKey(table.name())) {
      count(table, before, after);
    }
  }

  /** The cascade of the last row, with what is known of its children. */
  synchronized Cascade judge(Cascade cascade) {
    List<Branch> judged = new ArrayList<>();
    for (Branch branch : cascade.branches()) {
      judged.add(
          new Branch(branch.first(), repeated ? Children.UNKNOWN : judge(cascade, branch.first())));
    }
    return new Cascade(cascade.parent(), cascade.before(), cascade.after(), judged);
  }

  synchronized void forget(Collection<String> tables) {
    dropped = true;
    tables.forEach(table -> drop(table, tally -> true));
  }

  void forgetAll() {
    forget(List.copyOf(byChild.keySet()));
  }

  void commit(BinlogOffset end) {
    if (boundary.isBefore(end)) {
      boundary = end;
      lastOrdinal = 0;
    }
    // Not sooner, since the schema has by now been read past any DDL.
    if (dropped) {
      dropped = false;
      noteGaps();
    }
  }

  synchronized void noteGaps() {
    hasGaps = true;
    notifyAll();
  }

  /** Waits until a tally may be missing. */
  synchronized void awaitGaps() throws InterruptedException {
    while (!hasGaps) {
      wait();
    }
    hasGaps = false;
  }

  /** Has the reader count into the tally. False if its key has one. */
  synchronized boolean begin(ChildTally tally) {
    List<ChildTally> others = talliesOf(tally.key.child());
    if (others.stream().anyMatch(other -> other.key.equals(tally.key))) {
      return false;
    }
    byChild.put(tally.key.child(), Stream.concat(others.stream(), Stream.of(tally)).toList());
    return true;
  }

  /** How many counts a new tally may have. It leaves as many for the others. */
  synchronized int room() {
    return Math.max(0, MOST_COUNTS - counts) / 2;
  }

  synchronized void complete(ChildTally tally, ChildTally read, BinlogOffset from) {
    if (talliesOf(tally.key.child()).contains(tally)) {
      counts -= tally.size();
      tally.complete(read, from);
      counts += tally.size();
    }
  }

  synchronized void abandon(ChildTally tally) {
    drop(tally.key.child(), tally::equals);
  }

  private synchronized void count(Table table, @Nullable Row before, @Nullable Row after) {
    for (ChildTally tally : talliesOf(table.name())) {
      List<Column> columns = tally.classes.columns();
      if (tally.child != table) {
        discard(tally);
      } else if (before == null || after == null || !Key.areSameIn(columns, before, after)) {
        move(tally, tally.isCompleteAt(boundary) ? before : null, after, columns, 1);
      }
    }
  }

  private Children judge(Cascade cascade, CascadeStep step) {
    Row before = Objects.requireNonNull(cascade.before());
    Children children = Children.UNKNOWN;
    ChildTally followed = null;
    for (ChildTally tally : talliesOf(step.key().child())) {
      if (!tally.key.equals(step.key()) || step.child() == null) {
        continue;
      }
      if (tally.child != step.child() || !tally.classes.equals(step.classes())) {
        discard(tally);
      } else if (tally.isCompleteAt(boundary)) {
        children = tally.judge(before, step.roots());
        if (children == Children.SPELLED_ALIKE) {
          followed = tally;
          Row after = step.renames() ? cascade.after() : null;
          move(tally, before, after, step.roots(), tally.spelledAs(before, step.roots()));
        }
      }
    }
    if (children != Children.NONE && cascade.after() != null) {
      forgetRenamed(step, followed);
    }
    return children;
  }

  /** A delete only ever leaves a parent fewer children, but an update may give one more. */
  private void forgetRenamed(CascadeStep step, @Nullable ChildTally followed) {
    ForeignKey key = step.key();
    for (ChildTally tally : talliesOf(key.child())) {
      if (tally != followed
          && !Collections.disjoint(tally.key.childColumns(), key.childColumns())) {
        discard(tally);
      }
    }
    step.beyond().forEach(table -> talliesOf(table).forEach(this::discard));
    step.next().forEach(next -> forgetRenamed(next, null));
  }

  private void move(
      ChildTally tally, @Nullable Row from, @Nullable Row to, List<Column> holders, int children) {
    counts -= tally.size();
    boolean sound =
        (from == null || tally.add(from, holders, -children))
            && (to == null || tally.add(to, holders, children));
    counts += tally.size();
    if (!sound || counts > MOST_COUNTS) {
      discard(tally);
    }
  }

  private void discard(ChildTally tally) {
    abandon(tally);
    dropped = true;
  }

  private void drop(String table, Predicate<ChildTally> unwanted) {
    List<ChildTally> kept = new ArrayList<>();
    for (ChildTally tally : talliesOf(table)) {
      if (unwanted.test(tally)) {
        counts -= tally.size();
      } else {
        kept.add(tally);
      }
    }
    byChild.compute(table, (name, all) -> kept.isEmpty() ? null : kept);
  }

  private List<ChildTally> talliesOf(String table) {
    return byChild.getOrDefault(table, List.of());
  }
}
