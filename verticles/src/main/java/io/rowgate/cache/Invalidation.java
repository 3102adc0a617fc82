package io.rowgate.cache;

import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * What one commit may have changed.
 *
 * @param tables those in which it is not known which rows changed
 */
public record Invalidation(List<RowName> rows, Set<String> tables) {
  /**
   * One name of a row. The stored value of its table's {@linkplain Table#identity identity} stands
   * for all the others too.
   */
  public record RowName(Table table, Key key, Object value) {
    public RowName(Table table, Object identity) {
      this(table, Objects.requireNonNull(table.identity()), identity);
    }
  }

  public boolean isEmpty() {
    return rows.isEmpty() && tables.isEmpty();
  }
}
