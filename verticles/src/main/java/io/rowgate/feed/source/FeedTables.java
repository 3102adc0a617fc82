package io.rowgate.feed.source;

import io.rowgate.codecs.Row;
import io.rowgate.plan.RowPredicate;
import io.rowgate.plan.TableView;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** What the feed needs of its datasource. Views are the open ones, before any caller's limits. */
public interface FeedTables {
  /**
   * @param cursors the place after each row; none if the table has no order
   * @param isLast whether no row follows these
   */
  record ScannedRows(List<Row> rows, List<String> cursors, boolean isLast) {
    public static final ScannedRows NONE = new ScannedRows(List.of(), List.of(), true);
  }

  /** A reading of one table, by one thread at a time. */
  interface TableScan {
    /** Completes once it need not wait for other scans. */
    default CompletableFuture<?> turn() {
      return CompletableFuture.completedFuture(null);
    }

    /** Whether it can be read from any cursor. If not, it goes on from where it was. */
    default boolean hasCursors() {
      return true;
    }

    /** Blocks for about this many whole rows, from the first or from after a cursor. */
    ScannedRows next(@Nullable String cursor, int rows)
        throws InterruptedException, ExecutionException;

    /** Gives it up early. Any thread may call this. */
    default void abandon() {}
  }

  String datasource();

  SideEffects sideEffects();

  /** The tables that are exposed now. */
  Collection<TableView> exposed();

  /** The view of a shape that may be an old one; null if its table is not exposed. */
  @Nullable TableView view(Table shape);

  /** The views of a table as it is, and as it was before a recent change or drop. */
  List<TableView> recent(String name);

  /** Whether the table was exposed in a shape that {@link #recent} no longer gives. */
  boolean hasForgottenShapes(String name);

  /** The rows that pass the filters and the view's rules, with their hidden columns too. */
  TableScan scan(TableView view, List<RowPredicate> filters);
}
