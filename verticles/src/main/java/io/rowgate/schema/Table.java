package io.rowgate.schema;

import io.rowgate.codecs.Row;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One shape of a table. A reload keeps the instance of a table that did not change, so two
 * instances with one name are two shapes, and rows of one must never be read as rows of the other.
 */
public final class Table {
  private static final int OWN_BYTES = 1200;
  private static final int BYTES_PER_COLUMN = 300;

  private final String name;
  private final List<Column> columns;
  private final List<Key> keys;
  private final boolean transactional;
  private final EngineDetail detail;
  private final Expressions expressions;
  private final Map<String, Column> byName = new HashMap<>();
  private final @Nullable Key identity;
  private final @Nullable Column autoIncrement;

  public Table(
      String name,
      List<Column> columns,
      List<Key> keys,
      boolean transactional,
      EngineDetail detail) {
    this(name, columns, keys, transactional, detail, Expressions.NONE);
  }

  public Table(
      String name,
      List<Column> columns,
      List<Key> keys,
      boolean transactional,
      EngineDetail detail,
      Expressions expressions) {
    this.expressions = expressions;
    this.name = name;
    this.columns = List.copyOf(columns);
    this.keys =
        keys.stream()
            .sorted(
                Comparator.comparing((Key key) -> !key.primary())
                    .thenComparing(key -> key.columns().get(0).index())
                    .thenComparing(key -> key.columns().size()))
            .distinct()
            .toList();
    this.transactional = transactional;
    this.detail = detail;
    columns.forEach(column -> byName.put(column.name(), column));
    identity =
        this.keys.stream()
            .min(Comparator.comparing((Key key) -> !key.primary()).thenComparing(k -> !k.isTotal()))
            .orElse(null);
    autoIncrement =
        columns.stream().filter(c -> c.is(Column.Trait.AUTO_INCREMENT)).findFirst().orElse(null);
  }

  public String name() {
    return name;
  }

  public List<Column> columns() {
    return columns;
  }

  public @Nullable Column column(String columnName) {
    return byName.get(columnName);
  }

  /** The usable keys, the primary one first. */
  public List<Key> keys() {
    return keys;
  }

  /** The key that a row is cached and reported under: the primary key, or the next best. */
  public @Nullable Key identity() {
    return identity;
  }

  /**
   * The row's value of the {@link #identity}; null if there is no such key, or as {@link
   * Key#valueIn}.
   */
  public @Nullable Object identityOf(Row row) {
    return identity == null ? null : identity.valueIn(row);
  }

  /** Whether its identity is this one column, and has one spelling for each value. */
  public boolean isIdentifiedExactlyBy(Column column) {
    return identity != null
        && identity.isExact()
        && !identity.isComposite()
        && identity.columns().get(0).index() == column.index();
  }

  public @Nullable Column autoIncrement() {
    return autoIncrement;
  }

  /** Whether it is an SQL view, which has no key, takes no writes and shows in no feed. */
  public boolean isView() {
    return detail.isView();
  }

  public boolean isTransactional() {
    return transactional;
  }

  public EngineDetail detail() {
    return detail;
  }

  public Expressions expressions() {
    return expressions;
  }

  /** About how much of the heap it takes, for those who keep it after the schema has let it go. */
  public int heapBytes() {
    return OWN_BYTES + BYTES_PER_COLUMN * columns.size();
  }

  boolean hasShapeOf(Table other) {
    return columns.equals(other.columns)
        && keys.equals(other.keys)
        && transactional == other.transactional
        && expressions.equals(other.expressions)
        && detail.equals(other.detail);
  }

  @Override
  public String toString() {
    return name;
  }
}
