package io.rowgate.sqlite;

import io.rowgate.codecs.Heap;
import io.rowgate.codecs.JsonOut;
import io.rowgate.codecs.Row;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import io.rowgate.sql.read.RowReader;
import io.rowgate.sql.session.Lock;
import io.rowgate.sql.session.Session;
import io.rowgate.sql.write.OwnChange.WrittenRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.sqlite.Function;
import org.sqlite.core.Codes;

/**
 * The SQL function to which {@link CaptureTriggers} report rows. Without arguments it says whether
 * they are wanted. With one, it learns that they are too large. Otherwise it takes a table's
 * number, a {@link Side}, and the next cells of a row.
 */
final class CaptureFunction extends Function {
  static final String NAME = "rowgate_capture";

  /** The events of a statement must fit into the change log, where they take thrice the room. */
  static final int MOST_BYTES = Heap.scaled(4 << 20);

  /** Which image of a changed row is being reported. */
  enum Side {
    DELETED,
    BEFORE_UPDATE,
    AFTER_UPDATE,
    INSERTED,
    /** It has a key of the row that is about to be written, so REPLACE may remove it unseen. */
    IN_THE_WAY
  }

  /** By their numbers. */
  static final List<Side> SIDES = List.of(Side.values());

  private final List<Table> tables;
  private final SqliteQueries queries;
  private final Row.Builder builder = new Row.Builder();
  private List<@Nullable WrittenRow> changes = new ArrayList<>();

  /** The deletions that REPLACE may have made, with their places among the changes. */
  private final Map<WrittenRow, Integer> suspected = new HashMap<>();

  private @Nullable Row beforeUpdate;
  private boolean wanted;
  private int cells;
  private long bytes;
  private int counted;

  /**
   * @param tables by their numbers
   */
  CaptureFunction(List<Table> tables, SqliteQueries queries) {
    this.queries = queries;
    this.tables = tables;
  }

  void start() {
    stop();
    wanted = true;
  }

  void stop() {
    wanted = false;
    if (!changes.isEmpty()) {
      changes = new ArrayList<>();
      suspected.clear();
    }
    builder.reset();
    beforeUpdate = null;
    cells = 0;
    bytes = 0;
    counted = 0;
  }

  /** How many of the changes since the start SQLite counts too. */
  int counted() {
    return counted;
  }

  /** The changes since the start; null if they are too large, or not certain. */
  @Nullable List<WrittenRow> changes(Session session) throws SQLException {
    if (!wanted) {
      return null;
    }
    for (Map.Entry<WrittenRow, Integer> suspect : suspected.entrySet()) {
      Table table = suspect.getKey().table();
      Row row = Objects.requireNonNull(suspect.getKey().before());
      Key key = table.identity();
      Object value = key == null ? null : key.valueIn(row);
      if (key == null || value == null) {
        return null;
      }
      RowReader reader = new RowReader(session, table, RowReader.allCells(table));
      if (Objects.equals(row, reader.find(key, value, Lock.NONE))) {
        changes.set(suspect.getValue(), null);
      }
    }
    return changes.stream().filter(Objects::nonNull).toList();
  }

  @Override
  protected void xFunc() throws SQLException {
    int arguments = args();
    if (arguments == 1) {
      wanted = false;
    } else if (arguments > 0 && wanted) {
      Table table = tables.get(value_int(0));
      for (int i = 2; i < arguments && wanted; i++) {
        readCell(i, table.columns().get(cells++), builder.cell());
        wanted = bytes + builder.bytes() <= MOST_BYTES;
      }
      if (wanted && cells == table.columns().size()) {
        Row row = builder.build();
        cells = 0;
        bytes += row.heapBytes();
        take(table, SIDES.get(value_int(1)), row);
      }
    }
    result(wanted ? 1 : 0);
  }

  private void take(Table table, Side side, Row row) {
    WrittenRow deletion = new WrittenRow(table, row, null);
    switch (side) {
      case IN_THE_WAY -> {
        if (suspected.putIfAbsent(deletion, changes.size()) == null) {
          changes.add(deletion);
        }
      }
      case BEFORE_UPDATE -> {
        clearSuspicion(deletion);
        beforeUpdate = row;
      }
      case AFTER_UPDATE -> count(new WrittenRow(table, beforeUpdate, row));
      case DELETED -> {
        clearSuspicion(deletion);
        count(deletion);
      }
      case INSERTED -> {
        // If its twin was in the way, that one has been replaced.
        suspected.remove(deletion);
        count(new WrittenRow(table, null, row));
      }
    }
  }

  private void count(WrittenRow change) {
    changes.add(change);
    counted++;
  }

  private void clearSuspicion(WrittenRow deletion) {
    Integer place = suspected.isEmpty() ? null : suspected.remove(deletion);
    if (place != null) {
      changes.set(place, null);
    }
  }

  private void readCell(int argument, Column column, JsonOut out) throws SQLException {
    int storedClass = value_type(argument);
    if (storedClass == Codes.SQLITE_NULL) {
      out.nullValue();
    } else if (storedClass == Codes.SQLITE_TEXT) {
      queries.noteString(column, false);
      out.text(value_text(argument));
    } else if (storedClass == Codes.SQLITE_BLOB) {
      queries.noteString(column, true);
      // The driver gives null for an empty one.
      out.blob(Objects.requireNonNullElse(value_blob(argument), new byte[0]));
    } else if (storedClass == Codes.SQLITE_FLOAT || column.type() == ValueType.REAL) {
      out.real(value_double(argument));
    } else {
      out.integer(value_long(argument));
    }
  }
}
