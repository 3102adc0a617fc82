package io.rowgate.feed;

import io.rowgate.codecs.JsonOut;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fixed text of the events of one table shape, encoded once. */
final class Shape {
  /** A row event's {@code event_type}. */
  enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    SNAPSHOT;

    boolean hasBefore() {
      return this == UPDATE || this == DELETE;
    }

    boolean hasAfter() {
      return this != DELETE;
    }
  }

  static final byte[] NULL = new JsonOut().nullValue().toBytes();
  static final byte[] OLD_VALUE = new JsonOut().ascii(",\"old_value\":").toBytes();
  static final byte[] NEW_VALUE = new JsonOut().ascii(",\"new_value\":").toBytes();

  private final Table table;
  private final Map<Kind, byte[]> heads = new EnumMap<>(Kind.class);
  private final byte[][] openings;
  private final int[] cells;
  private final int[] keyCells;

  Shape(String datasource, Table table) {
    this.table = table;
    for (Kind kind : Kind.values()) {
      JsonOut head = new JsonOut();
      Frames.begin(kind.name().toLowerCase(Locale.ROOT), datasource, head);
      heads.put(kind, head.ascii(",\"table\":").text(table.name()).ascii(",\"key\":").toBytes());
    }
    openings =
        table.columns().stream()
            .map(
                column ->
                    new JsonOut(32)
                        .raw(column.index() == 0 ? '{' : ',')
                        .text(column.name())
                        .raw(':')
                        .toBytes())
            .toArray(byte[][]::new);
    cells = cellsOf(table.columns());
    keyCells = cellsOf(table.identity());
  }

  static int[] cellsOf(List<Column> columns) {
    return columns.stream().mapToInt(Column::index).toArray();
  }

  static int[] cellsOf(@Nullable Key key) {
    return cellsOf(key == null ? List.of() : key.columns());
  }

  Table table() {
    return table;
  }

  /** From the end of the id up to the value of {@code key}. */
  byte[] head(Kind kind) {
    return Objects.requireNonNull(heads.get(kind));
  }

  /** What precedes a cell in a whole row: a brace or a comma, the quoted name, and a colon. */
  byte[] opening(int cell) {
    return openings[cell];
  }

  int[] cells() {
    return cells;
  }

  /** Empty for a table without a key. */
  int[] keyCells() {
    return keyCells;
  }
}
