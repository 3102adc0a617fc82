package io.rowgate.cache;

import io.rowgate.schema.RowName;
import java.util.List;
import java.util.Set;

/**
 * What one commit may have changed.
 *
 * @param tables those in which it is not known which rows changed
 */
public record Invalidation(List<RowName> rows, Set<String> tables) {
  public boolean isEmpty() {
    return rows.isEmpty() && tables.isEmpty();
  }
}
