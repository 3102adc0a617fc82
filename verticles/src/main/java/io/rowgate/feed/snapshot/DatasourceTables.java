package io.rowgate.feed.snapshot;

import io.rowgate.codecs.Heap;
import io.rowgate.datasource.Datasource;
import io.rowgate.feed.source.FeedTables;
import io.rowgate.plan.RowPredicate;
import io.rowgate.plan.TableView;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.vertx.core.Context;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A datasource's tables. It remembers former shapes, since whoever could read a table must hear of
 * the change that takes it away.
 */
public final class DatasourceTables implements FeedTables {
  private static final int FORMER_SHAPE_BYTES = Heap.scaled(2 << 20);
  private static final int FORMER_NAMES = Heap.scaled(32_768);

  private final Datasource datasource;
  private final TableScans scans;
  private final FormerShapes former = new FormerShapes(FORMER_SHAPE_BYTES, FORMER_NAMES);
  private volatile Map<String, TableView> byName = Map.of();

  public DatasourceTables(Datasource datasource, Context context) {
    this.datasource = datasource;
    scans = new TableScans(datasource, context);
    datasource.liveSchema().onChange(changed -> refresh());
    refresh();
  }

  @Override
  public String datasource() {
    return datasource.name();
  }

  @Override
  public SideEffects sideEffects() {
    return datasource.schema().sideEffects();
  }

  @Override
  public Collection<TableView> exposed() {
    return datasource.liveSchema().views().stream().filter(open -> !open.table().isView()).toList();
  }

  @Override
  public @Nullable TableView view(Table shape) {
    TableView current = byName.get(shape.name());
    return current != null && current.table() == shape
        ? current
        : datasource.liveSchema().viewOf(shape);
  }

  @Override
  public List<TableView> recent(String name) {
    Stream<TableView> present = Stream.ofNullable(byName.get(name));
    return Stream.concat(present, former.of(name).stream()).toList();
  }

  @Override
  public boolean hasForgottenShapes(String name) {
    return former.hasForgotten(name);
  }

  @Override
  public TableScan scan(TableView view, List<RowPredicate> filters) {
    // Hidden columns are read too: a rule or the paging may need them, and a row filter drops them.
    TableView.Rights rulesOnly = new TableView.Rights(true, false, Set.of(), view.rules());
    TableView whole = new TableView(view.datasource(), view.table(), true, rulesOnly);
    return scans.open(whole, filters);
  }

  private synchronized void refresh() {
    Map<String, TableView> now =
        exposed().stream().collect(Collectors.toMap(TableView::name, Function.identity()));
    byName.forEach(
        (name, view) -> {
          if (!view.equals(now.get(name))) {
            former.add(name, view);
          }
        });
    byName = now;
  }
}
