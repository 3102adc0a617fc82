package io.rowgate.datasource;

import io.rowgate.cache.RowCache;
import io.rowgate.codecs.Text;
import io.rowgate.config.DatasourceConfig;
import io.rowgate.plan.NamedColumns;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Schema;
import io.rowgate.schema.Table;
import io.rowgate.sql.Session;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The present schema of a datasource. Any thread may reload it; a reading that began before the one
 * last adopted is thrown away, so it never goes back in time.
 */
final class LiveSchema {
  private static final Logger LOG = LoggerFactory.getLogger(LiveSchema.class);

  private final DatasourceConfig config;
  private final RowCache cache;
  private final List<Consumer<Set<String>>> listeners = new CopyOnWriteArrayList<>();
  private final AtomicLong readings = new AtomicLong();
  private long adoptedReading;
  private volatile Schema current;
  private volatile List<TableView> views = List.of();

  LiveSchema(DatasourceConfig config, RowCache cache, Schema first) {
    this.config = config;
    this.cache = cache;
    current = first;
    adopt(first);
  }

  Schema current() {
    return current;
  }

  List<TableView> views() {
    return views;
  }

  void onChange(Consumer<Set<String>> listener) {
    listeners.add(listener);
  }

  Schema reload(Session.Work<Schema> introspection) throws SQLException {
    long reading = readings.incrementAndGet();
    Schema read = introspection.run();
    synchronized (this) {
      Schema earlier = current;
      Schema next = reading > adoptedReading ? read.succeeding(earlier) : earlier;
      adoptedReading = Math.max(adoptedReading, reading);
      if (next != earlier) {
        adopt(next);
        Set<String> changed = next.changedSince(earlier);
        if (!changed.isEmpty()) {
          LOG.info("Datasource {}: schema changed for {}", config.name(), Text.quoteAll(changed));
          listeners.forEach(listener -> listener.accept(changed));
        }
      }
      return next;
    }
  }

  private void adopt(Schema schema) {
    Map<Table, TableView> known = new HashMap<>();
    views.forEach(view -> known.put(view.table(), view));
    cache.reshape(schema);
    current = schema;
    views =
        schema.tables().stream()
            .filter(table -> config.exposes(table.name()))
            .map(table -> known.computeIfAbsent(table, this::exposeOrWarn))
            .filter(Objects::nonNull)
            .toList();
  }

  /** The view that every caller's own is narrowed from; null if it cannot be shown safely. */
  @Nullable TableView expose(Table table) {
    Set<String> hidden = NamedColumns.hidden(config.hiddenColumns(), config.name(), table);
    return hidden == null
        ? null
        : new TableView(
            config.name(),
            table,
            config.readOnly(),
            new TableView.Rights(true, true, hidden, List.of()));
  }

  private @Nullable TableView exposeOrWarn(Table table) {
    TableView view = expose(table);
    if (view == null) {
      LOG.warn(
          "Datasource {}: table {} is closed, since its columns do not fit hidden_columns",
          config.name(),
          Text.quote(table.name()));
    }
    return view;
  }
}
