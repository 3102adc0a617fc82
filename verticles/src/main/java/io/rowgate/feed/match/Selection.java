package io.rowgate.feed.match;

import io.rowgate.codecs.RowgateException;
import io.rowgate.feed.source.FeedTables;
import io.rowgate.plan.TableView;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A subscription applied to the tables, whose shapes come and go. For one event loop. */
public final class Selection {
  private static final int MOST_TABLES = 1024;

  /**
   * What is seen of one shape.
   *
   * @param filter null if no row is shown
   * @param misfits whether that is because a filter no longer fits, so its rows count as a reset
   */
  public record TableFilter(Table table, @Nullable RowFilter filter, boolean misfits) {}

  private final Subscription subscription;
  private final FeedTables tables;
  private final Map<String, TableFilter> byName = new HashMap<>(2);

  public Selection(Subscription subscription, FeedTables tables) {
    this.subscription = subscription;
    this.tables = tables;
  }

  public Subscription subscription() {
    return subscription;
  }

  /** Whether the table was asked for; the caller may still have no right to it. */
  boolean asksFor(String table) {
    return subscription.tables().isEmpty() || subscription.tables().contains(table);
  }

  public TableFilter tableFilter(Table table) {
    if (!asksFor(table.name())) {
      return new TableFilter(table, null, false);
    }
    TableFilter tableFilter = byName.get(table.name());
    if (tableFilter == null || tableFilter.table != table) {
      if (byName.size() >= MOST_TABLES) {
        byName.clear();
      }
      tableFilter = newFilter(table);
      byName.put(table.name(), tableFilter);
    }
    return tableFilter;
  }

  public SideEffects sideEffects() {
    return tables.sideEffects();
  }

  /** Those of its tables that a foreign key may change. */
  public List<String> cascadedInto() {
    return among(null).stream()
        .filter(
            table ->
                sideEffects().foreignKeysOf(table).stream()
                    .anyMatch(SideEffects.ForeignKey::cascades))
        .toList();
  }

  /** Any table as the caller may read it, asked for or not; null if it may not. */
  @Nullable TableView viewOf(Table table) {
    return readable(tables.view(table));
  }

  /** The subscriber's tables, as it sees them now. */
  public List<TableView> views() {
    return tables.exposed().stream()
        .filter(open -> asksFor(open.name()))
        .map(this::readable)
        .filter(Objects::nonNull)
        .toList();
  }

  /**
   * Those of the tables that the subscriber is told about.
   *
   * @param names null for all
   */
  public Collection<String> among(@Nullable Collection<String> names) {
    if (!subscription.tables().isEmpty()) {
      // These were checked when it subscribed, and it must hear of it when they are dropped.
      return subscription.tables().stream()
          .filter(t -> names == null || names.contains(t))
          .toList();
    }
    return names == null
        ? views().stream().map(TableView::name).toList()
        : names.stream().filter(this::mayHaveRead).toList();
  }

  private boolean mayHaveRead(String name) {
    return tables.recent(name).stream().anyMatch(open -> readable(open) != null)
        || (tables.hasForgottenShapes(name)
            && subscription.caller().isGrantedRead(tables.datasource(), name));
  }

  private TableFilter newFilter(Table table) {
    TableView view = viewOf(table);
    try {
      return new TableFilter(table, view == null ? null : new RowFilter(view, subscription), false);
    } catch (RowgateException filterMisfits) {
      return new TableFilter(table, null, true);
    }
  }

  private @Nullable TableView readable(@Nullable TableView open) {
    TableView view = open == null ? null : subscription.caller().view(open);
    return view != null && view.canRead() && !view.looksUp() ? view : null;
  }
}
