package io.rowgate.sql.write;

import io.rowgate.codecs.Heap;
import io.rowgate.codecs.Row;
import io.rowgate.plan.Plan.RowWrite;
import io.rowgate.plan.Plan.Target;
import io.rowgate.plan.Plan.WriteAction;
import io.rowgate.schema.Column;
import io.rowgate.schema.RowName;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a group of writes did. Touched rows and tables are noted before a statement is sent and are
 * never taken back, so the cache drops them on every outcome. Changes are for subscribers, and are
 * taken back with the transaction.
 */
public final class WriteEffects {

  private static final int MOST_CAPTURED_BYTES = Heap.scaled(16 << 20);

  private final Schema schema;
  private final Predicate<Table> cached;
  private final Predicate<Table> awaitsFeed;
  private final boolean capturing;
  private final List<RowName> rows = new ArrayList<>();
  private final Set<String> tables = new HashSet<>();
  private final List<OwnChange> changes = new ArrayList<>();
  private final Set<String> reachedTables = new HashSet<>();

  /** The tables whose changes found no more room, each with the place of the reset that says so. */
  private final Map<String, Integer> overflowed = new HashMap<>();

  private @Nullable RowCapture capture;
  private long capturedBytes;
  private long sideEffectBytes;

  /**
   * @param cached the tables whose touched rows must be named
   * @param awaitsFeed those whose writes are answered only once the feed has passed them
   * @param capturing whether anyone listens to the changes
   */
  public WriteEffects(
      Schema schema, Predicate<Table> cached, Predicate<Table> awaitsFeed, boolean capturing) {
    this.awaitsFeed = awaitsFeed;
    this.schema = schema;
    this.cached = cached;
    this.capturing = capturing;
  }

  public List<RowName> touchedRows() {
    return rows;
  }

  /** Those in which any row may have been touched. */
  public Set<String> touchedTables() {
    return tables;
  }

  /** Those whose changed rows only a feed can name, such as the ones that cascades may reach. */
  public Set<String> reachedTables() {
    return reachedTables;
  }

  void captureWith(RowCapture rowCapture) {
    capture = rowCapture;
  }

  public List<OwnChange> changes() {
    return changes;
  }

  Schema schema() {
    return schema;
  }

  boolean needsIdentity(Table table) {
    return cached.test(table);
  }

  /** Whether the feed can be left to name a write's row at no further cost. If so, it is. */
  boolean leaveToFeed(Table table) {
    boolean left = awaitsFeed.test(table);
    if (left) {
      reachedTables.add(table.name());
    }
    return left;
  }

  boolean isCapturing() {
    return capturing;
  }

  /** Notes the write's row, if its key names it as the cache does. */
  void touchedTarget(RowWrite write) {
    Target target = write.target();
    if (target != null && namesIdentity(write.table(), target)) {
      touched(write.table(), target.value());
    }
  }

  void touchedRow(Table table, Row row) {
    touched(table, table.identityOf(row));
  }

  /**
   * Call before a write's statement. Gives the tables that its cascades and triggers can change.
   */
  Set<String> beginWrite(RowWrite write, WriteAction action) throws SQLException {
    SideEffects sideEffects = schema.sideEffects();
    String table = write.table().name();
    if (sideEffects.isInert(table)) {
      return Set.of();
    }
    Set<String> reach =
        switch (action) {
          case INSERT -> sideEffects.ofInsert(table);
          case DELETE -> sideEffects.ofDelete(table);
          default -> sideEffects.ofUpdate(table, updatedColumns(write));
        };
    if (capture == null) {
      reachedTables.addAll(reach);
    } else if (!reach.isEmpty()) {
      capture.start();
    }
    return reach;
  }

  /**
   * Call once that statement has changed its row.
   *
   * @param whole whether the images have all their cells
   */
  void endWrite(
      Table table, Set<String> reach, @Nullable Row before, @Nullable Row after, boolean whole)
      throws SQLException {
    RowCapture.Captured captured =
        capture == null || reach.isEmpty() ? null : capture.finish(table, reach);
    if (whole && (captured == null || !captured.hasOwnRow())) {
      written(table, before, after);
    }
    if (captured != null) {
      // The statement's own row comes before those that followed from it.
      List<OwnChange.WrittenRow> seen = new ArrayList<>(captured.rows());
      seen.sort(
          Comparator.comparing(
              row ->
                  before == null || row.table() != table || !Objects.equals(before, row.before())));
      for (OwnChange.WrittenRow row : seen) {
        touchedBySideEffect(row);
        written(row.table(), row.before(), row.after());
      }
      touched(captured.unknown(), "cascade");
    }
  }

  static List<String> updatedColumns(RowWrite write) {
    List<String> names = new ArrayList<>();
    WriteStatements.updated(write).forEach(assignment -> names.add(assignment.column().name()));
    write.table().columns().stream()
        .filter(column -> column.is(Column.Trait.GENERATED))
        .forEach(column -> names.add(column.name()));
    return names;
  }

  @SuppressWarnings("ReferenceEquality")
  static boolean namesIdentity(Table table, Target target) {
    return target.key() == table.identity() && target.key().isExact();
  }

  /** A request's size bounds its own rows, but not these. Past a limit, their table is named. */
  private void touchedBySideEffect(OwnChange.WrittenRow row) {
    sideEffectBytes += bytesOf(row);
    if (sideEffectBytes > MOST_CAPTURED_BYTES) {
      tables.add(row.table().name());
    } else {
      Stream.of(row.before(), row.after())
          .filter(Objects::nonNull)
          .forEach(image -> touchedRow(row.table(), image));
    }
  }

  private void touched(Table table, @Nullable Object identity) {
    if (identity != null && cached.test(table)) {
      rows.add(new RowName(table, identity));
    }
  }

  private void touched(Set<String> anyRowOf, String reason) {
    if (!anyRowOf.isEmpty()) {
      tables.addAll(anyRowOf);
      if (capturing) {
        changes.add(new OwnChange.Unknown(anyRowOf, reason));
      }
    }
  }

  void written(Table table, @Nullable Row before, @Nullable Row after) {
    if (!capturing || Objects.equals(before, after) || overflowed.containsKey(table.name())) {
      return;
    }
    OwnChange change = new OwnChange.WrittenRow(table, before, after);
    if (capturedBytes + bytesOf(change) > MOST_CAPTURED_BYTES) {
      overflowed.put(table.name(), mark());
      tooLargeToCapture(table);
    } else {
      capturedBytes += bytesOf(change);
      changes.add(change);
    }
  }

  private static long bytesOf(OwnChange change) {
    return change instanceof OwnChange.WrittenRow written
        ? bytesOf(written.before()) + bytesOf(written.after())
        : 0;
  }

  private static long bytesOf(@Nullable Row row) {
    return row == null ? 0 : row.heapBytes();
  }

  void tooLargeToCapture(Table table) {
    touched(Set.of(table.name()), "too_large");
  }

  int mark() {
    return changes.size();
  }

  void undoTo(int mark) {
    List<OwnChange> undone = changes.subList(mark, changes.size());
    undone.forEach(change -> capturedBytes -= bytesOf(change));
    undone.clear();
    overflowed.values().removeIf(place -> place >= mark);
  }

  /** The changes since the mark may or may not have committed. */
  void doubtSince(int mark) {
    Set<String> doubted = new HashSet<>();
    for (OwnChange change : changes.subList(mark, changes.size())) {
      doubted.addAll(
          change instanceof OwnChange.WrittenRow written
              ? Set.of(written.table().name())
              : ((OwnChange.Unknown) change).tables());
    }
    undoTo(mark);
    touched(doubted, "outcome_unknown");
  }
}
