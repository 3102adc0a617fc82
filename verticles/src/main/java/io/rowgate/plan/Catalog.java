package io.rowgate.plan;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.RowgateException;
import io.rowgate.codecs.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The exposed tables of every datasource at one moment. It routes a table name. Immutable. */
public final class Catalog {
  private final Map<String, List<TableView>> byDatasource;
  private final Map<String, List<TableView>> byTable = new HashMap<>();

  /**
   * @param byDatasource in the order of the configuration
   */
  public Catalog(Map<String, List<TableView>> byDatasource) {
    this.byDatasource = new LinkedHashMap<>(byDatasource);
    for (List<TableView> views : byDatasource.values()) {
      views.forEach(v -> byTable.computeIfAbsent(v.name(), name -> new ArrayList<>()).add(v));
    }
  }

  public Collection<String> datasources() {
    return byDatasource.keySet();
  }

  /** The tables of a datasource on which the caller has a grant, as it sees them. */
  public List<TableView> tables(String datasource, Caller caller) {
    List<TableView> views = byDatasource.get(datasource);
    if (views == null) {
      throw unknownDatasource(datasource);
    }
    return views.stream().map(caller::view).filter(Objects::nonNull).toList();
  }

  /** Each table name that several datasources have, with those datasources. */
  public Map<String, List<String>> ambiguousTables() {
    Map<String, List<String>> ambiguous = new TreeMap<>();
    byTable.forEach(
        (name, views) -> {
          if (views.size() > 1) {
            ambiguous.put(name, views.stream().map(TableView::datasource).toList());
          }
        });
    return ambiguous;
  }

  /**
   * Finds a table for a caller. An explicit datasource wins; an empty one is none.
   *
   * @throws RowgateException if the table is unknown, ambiguous or closed to the caller
   */
  public TableView route(@Nullable String datasource, String table, Caller caller) {
    String wanted = datasource == null || datasource.isEmpty() ? null : datasource;
    List<TableView> candidates = byTable.getOrDefault(table, List.of());
    if (wanted == null && candidates.size() > 1) {
      throw ambiguous(table, candidates, caller);
    }
    for (TableView open : candidates) {
      if (wanted == null || wanted.equals(open.datasource())) {
        TableView view = caller.view(open);
        if (view == null) {
          throw closed(table);
        }
        return view;
      }
    }
    throw unknownTable(wanted, table, caller);
  }

  private static RowgateException ambiguous(String table, List<TableView> views, Caller caller) {
    List<String> names =
        views.stream().filter(v -> caller.view(v) != null).map(TableView::datasource).toList();
    return names.isEmpty()
        ? closed(table)
        : ErrorCode.AMBIGUOUS_TABLE.because(
            "Table "
                + Text.quote(table)
                + " is in several datasources; give 'datasource' as one of: "
                + Text.quoteAll(names));
  }

  private static RowgateException closed(String table) {
    return ErrorCode.FORBIDDEN.because("This caller has no grant on table " + Text.quote(table));
  }

  private RowgateException unknownTable(@Nullable String datasource, String table, Caller caller) {
    List<String> known =
        (datasource == null ? datasources() : List.of(datasource))
            .stream().flatMap(name -> tables(name, caller).stream()).map(TableView::name).toList();
    return ErrorCode.UNKNOWN_TABLE.because(
        "Unknown table "
            + Text.quote(table)
            + (datasource == null ? "" : " in datasource " + Text.quote(datasource))
            + Text.didYouMean(table, known));
  }

  public RowgateException unknownDatasource(String name) {
    return ErrorCode.UNKNOWN_DATASOURCE.because(
        "Unknown datasource " + Text.quote(name) + Text.didYouMean(name, datasources()));
  }
}
