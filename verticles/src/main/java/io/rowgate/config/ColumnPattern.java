package io.rowgate.config;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One column of the tables that a pattern names. */
public record ColumnPattern(TablePattern tables, String column) {
  /** Reads {@code hidden_columns}, which lists the columns under each pattern. */
  static List<ColumnPattern> readHidden(Section owner, Function<String, TablePattern> parser) {
    return owner.section(
        "hidden_columns",
        section -> {
          List<ColumnPattern> columns = new ArrayList<>();
          for (String key : section.keys()) {
            TablePattern tables = parser.apply(key);
            section.strings(key).forEach(name -> columns.add(new ColumnPattern(tables, name)));
          }
          return List.copyOf(columns);
        });
  }
}
