package io.rowgate.schema;

import java.util.Objects;

/**
 * One name of a row. The stored value of its table's {@linkplain Table#identity identity} stands
 * for all the others too.
 */
public record RowName(Table table, Key key, Object value) {
  public RowName(Table table, Object identity) {
    this(table, Objects.requireNonNull(table.identity()), identity);
  }
}
