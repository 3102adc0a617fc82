package io.rowgate.plan;

import io.rowgate.codecs.Text;
import io.rowgate.config.ColumnPattern;
import io.rowgate.schema.Column;
import io.rowgate.schema.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the columns that the configuration names, for hiding them or for a row rule. */
public final class NamedColumns {
  private NamedColumns() {}

  /** Column names are not case-sensitive in SQL. */
  public static @Nullable Column find(Table table, String name) {
    Column exact = table.column(name);
    return exact != null
        ? exact
        : table.columns().stream()
            .filter(column -> column.name().equalsIgnoreCase(name))
            .findFirst()
            .orElse(null);
  }

  /**
   * The names of a table's hidden columns. Null if one that was named for this very table is
   * missing: it may have been renamed, so the table must not be shown at all.
   */
  public static @Nullable Set<String> hidden(
      List<ColumnPattern> patterns, String datasource, Table table) {
    Set<String> names = new HashSet<>();
    for (ColumnPattern pattern : patterns) {
      if (pattern.tables().matches(datasource, table.name())) {
        Column column = find(table, pattern.column());
        if (column != null) {
          names.add(column.name());
        } else if (pattern.tables().isExact()) {
          return null;
        }
      }
    }
    return names.size() == table.columns().size() ? null : names;
  }

  /**
   * A line for each pattern that finds no column, since a misspelt one would protect nothing.
   *
   * @param tables by datasource
   */
  public static List<String> problems(
      List<ColumnPattern> patterns, Map<String, ? extends Collection<Table>> tables) {
    List<String> problems = new ArrayList<>();
    for (ColumnPattern pattern : patterns) {
      List<Table> matched = new ArrayList<>();
      tables.forEach(
          (datasource, all) ->
              all.stream()
                  .filter(table -> pattern.tables().matches(datasource, table.name()))
                  .forEach(matched::add));
      String subject = Text.quote(pattern.tables().toString());
      if (matched.isEmpty()) {
        problems.add(subject + " matches no table");
      } else if (matched.stream().allMatch(table -> find(table, pattern.column()) == null)) {
        List<String> known =
            matched.stream().flatMap(table -> table.columns().stream()).map(Column::name).toList();
        problems.add(
            subject
                + " has no column "
                + Text.quote(pattern.column())
                + Text.didYouMean(pattern.column(), known));
      }
    }
    return problems;
  }
}
