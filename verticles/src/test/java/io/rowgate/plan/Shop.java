package io.rowgate.plan;

import io.rowgate.codecs.Row;
import io.rowgate.schema.Column;
import io.rowgate.schema.Column.Trait;
import io.rowgate.schema.Key;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import java.util.List;
import java.util.Set;

/** A table of orders that belongs to no database. */
final class Shop {

  static final Column ID = column("id", 0, ValueType.INTEGER);
  static final Column OWNER = column("owner", 1, ValueType.TEXT, Trait.NULLABLE);
  static final Column TOTAL = column("total", 2, ValueType.DECIMAL, Trait.NULLABLE);
  static final Column COST = column("cost", 3, ValueType.INTEGER, Trait.NULLABLE);
  static final Table ORDERS =
      new Table(
          "orders",
          List.of(ID, OWNER, TOTAL, COST),
          List.of(new Key(List.of(ID), true, List.of(""))),
          true,
          new NoDetail());

  private Shop() {}

  static Row row(Object... values) {
    Row.Builder row = new Row.Builder();
    for (Object value : values) {
      row.cell().value(value);
    }
    return row.build();
  }

  private static Column column(String name, int index, ValueType type, Trait... traits) {
    return new Column(name, index, type, Set.of(traits), new NoDetail());
  }
}
