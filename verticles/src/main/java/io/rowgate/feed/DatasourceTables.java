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
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A datasource's tables. It remembers former shapes, since whoever could read a table must hear of
 * the change that takes it away.
 */
final class DatasourceTables implements Tables {
  private static final int FORMER_TABLES = 4096;

  private final Datasource datasource;
  private final TableScans scans;
  private final Cache<String, TableView> former =
      Caffeine.newBuilder().maximumSize(FORMER_TABLES).executor(Runnable::run).build();
  private volatile Map<String, TableView> byName = Map.of();

  DatasourceTables(Datasource datasource, Context context) {
    this.datasource = datasource;
    scans = new TableScans(datasource, context);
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
  public List<TableView> recent(String name) {
    return Stream.of(byName.get(name), former.getIfPresent(name)).filter(Objects::nonNull).toList();
  }

  @Override
  public Scan scan(TableView view, List<Plan.Filter> filters) {
    // Hidden columns are read too: a rule or the paging may need them, and a lens drops them.
    TableView.Rights rulesOnly = new TableView.Rights(true, false, Set.of(), view.rules());
    TableView whole = new TableView(view.datasource(), view.table(), true, rulesOnly);
    return scans.open(whole, filters);
  }

  private synchronized void refresh() {
    Map<String, TableView> now =
        datasource.views().stream().collect(Collectors.toMap(TableView::name, Function.identity()));
    byName.forEach(
        (name, view) -> {
          if (!view.equals(now.get(name))) {
            former.put(name, view);
          }
        });
    byName = now;
  }
}
