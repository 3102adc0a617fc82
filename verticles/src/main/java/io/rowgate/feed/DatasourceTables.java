package io.rowgate.feed;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.rowgate.datasource.Datasource;
import io.rowgate.plan.Plan;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Table;
import io.vertx.core.Context;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A datasource's tables. It remembers dropped ones, to decide who may hear of the drop. */
final class DatasourceTables implements Tables {
  private static final int DROPPED_TABLES = 4096;

  private final Datasource datasource;
  private final Context context;
  private final Cache<String, TableView> dropped =
      Caffeine.newBuilder().maximumSize(DROPPED_TABLES).executor(Runnable::run).build();
  private volatile Map<String, TableView> byName = Map.of();

  DatasourceTables(Datasource datasource, Context context) {
    this.datasource = datasource;
    this.context = context;
    datasource.onSchemaChange(changed -> refresh());
    refresh();
  }

  @Override
  public String datasource() {
    return datasource.name();
  }

  @Override
  public Collection<TableView> exposed() {
    return datasource.views();
  }

  @Override
  public @Nullable TableView view(Table shape) {
    TableView current = byName.get(shape.name());
    return current != null && current.table() == shape ? current : datasource.viewOf(shape);
  }

  @Override
  public @Nullable TableView lastKnown(String name) {
    TableView current = byName.get(name);
    return current != null ? current : dropped.getIfPresent(name);
  }

  @Override
  public Scan scan(TableView view, List<Plan.Filter> filters) {
    // Hidden columns are read too: a rule or the paging may need them, and a lens drops them.
    TableView.Rights rulesOnly = new TableView.Rights(true, false, Set.of(), view.rules());
    TableView whole = new TableView(view.datasource(), view.table(), true, rulesOnly);
    return TableScans.open(datasource, context, whole, filters);
  }

  private synchronized void refresh() {
    Map<String, TableView> now =
        datasource.views().stream().collect(Collectors.toMap(TableView::name, Function.identity()));
    byName.forEach(
        (name, view) -> {
          if (!now.containsKey(name)) {
            dropped.put(name, view);
          }
        });
    byName = now;
  }
}
