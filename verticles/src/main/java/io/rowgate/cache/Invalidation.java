package io.rowgate.cache;

import io.rowgate.schema.Table;
import java.util.List;
import java.util.Set;

/**
 * What one commit may have changed.
 *
 * @param tables those in which it is not known which rows changed
 */
public record Invalidation(List<RowName> rows, Set<String> tables) {
  /** A row by the stored value of its table's {@linkplain Table#identity identity}. */
  public record RowName(Table table, Object identity) {}

  public boolean isEmpty() {
    return rows.isEmpty() && tables.isEmpty();
  }
}
