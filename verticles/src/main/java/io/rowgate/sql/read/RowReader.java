package io.rowgate.sql.read;

import io.rowgate.codecs.Limits;
import io.rowgate.codecs.Row;
import io.rowgate.plan.RowPredicate;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import io.rowgate.sql.session.Lock;
import io.rowgate.sql.session.SchemaChanged;
import io.rowgate.sql.session.Session;
import io.rowgate.sql.session.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads some cells of a table's rows by key, many keys to a query. */
public final class RowReader {
  private static final int KEYS_PER_QUERY = 256;

  /** Up to this many keys a query has its own statement; longer lists are padded to share one. */
  private static final int PADDING_STEP = 8;

  private final Session session;
  private final Table table;
  private final BitSet cells;
  private final List<? extends RowPredicate> where;
  private long bytesRead;

  /**
   * @param cells those to read; a key's own are added when it is used
   */
  public RowReader(Session session, Table table, BitSet cells) {
    this(session, table, cells, List.of());
  }

  /** Finds only the rows that pass {@code where}. */
  public RowReader(Session session, Table table, BitSet cells, List<? extends RowPredicate> where) {
    this.where = where;
    this.session = session;
    this.table = table;
    this.cells = cells;
  }

  public static BitSet allCells(Table table) {
    BitSet cells = new BitSet();
    cells.set(0, table.columns().size());
    return cells;
  }

  /** The cells that name a row: those of all its keys. */
  public static BitSet keyCells(Table table) {
    BitSet cells = new BitSet();
    table.keys().forEach(key -> mark(key, cells));
    return cells;
  }

  public @Nullable Row find(Key key, Object value, Lock lock) throws SQLException {
    List<Row> rows = select(key, List.of(value), lock);
    return rows.isEmpty() ? findRespelled(key, value, lock) : rows.get(0);
  }

  /**
   * The row that each of these distinct values finds.
   *
   * @throws io.rowgate.codecs.RowgateException once the rows are larger than any reply may be
   */
  public Map<Object, Row> findAll(Key key, Collection<Object> values, Lock lock)
      throws SQLException {
    Map<Object, Row> found = new HashMap<>(2 * values.size());
    List<Object> all = new ArrayList<>(values);
    for (int from = 0; from < all.size(); from += KEYS_PER_QUERY) {
      match(key, all.subList(from, Math.min(all.size(), from + KEYS_PER_QUERY)), lock, found);
    }
    if (found.size() < all.size() && key.hasOtherSpellings()) {
      for (Object value : all) {
        Row row = found.containsKey(value) ? null : findRespelled(key, value, lock);
        if (row != null) {
          found.put(value, row);
        }
      }
    }
    return found;
  }

  /** Null also if several rows have the same instants, since a key names one. */
  private @Nullable Row findRespelled(Key key, Object value, Lock lock) throws SQLException {
    List<Object> others =
        key.hasOtherSpellings() ? session.dialect().otherSpellings(key, value) : List.of();
    List<Row> rows = others.isEmpty() ? List.of() : select(key, others, lock);
    return rows.size() == 1 ? rows.get(0) : null;
  }

  /** Up to so many of the rows that pass this reader's conditions, whatever their keys. */
  public List<Row> findAny(int limit, Lock lock) throws SQLException {
    return session.withinAllowance(
        table,
        () -> {
          bytesRead = 0;
          Sql sql = selection().add("1=1").andAll(where).add(" LIMIT " + limit);
          return session.query(locking(sql, lock), result -> rowsOf(result, limit));
        });
  }

  /**
   * Only the database knows which spellings are equal. A value that no returned row holds may still
   * have found one of them, so those values are asked for again, until nothing comes back or one
   * stands alone.
   */
  private void match(Key key, List<Object> values, Lock lock, Map<Object, Row> found)
      throws SQLException {
    List<Row> rows = select(key, values, lock);
    if (rows.isEmpty()) {
      return;
    }
    if (values.size() == 1) {
      found.put(values.get(0), rows.get(0));
      return;
    }
    Map<@Nullable Object, Row> byStoredValue = new HashMap<>(2 * rows.size());
    for (Row row : rows) {
      byStoredValue.put(key.valueIn(row), row);
    }
    List<Object> unmatched = new ArrayList<>();
    for (Object value : values) {
      Row row = byStoredValue.get(value);
      if (row != null) {
        found.put(value, row);
      } else {
        unmatched.add(value);
      }
    }
    if (unmatched.isEmpty() || key.isExact()) {
      return;
    }
    if (unmatched.size() < values.size()) {
      match(key, unmatched, lock, found);
      return;
    }
    for (Object value : unmatched) {
      match(key, List.of(value), lock, found);
    }
  }

  private List<Row> select(Key key, List<Object> values, Lock lock) throws SQLException {
    mark(key, cells);
    long readBefore = bytesRead;
    return session.withinAllowance(
        table,
        () -> {
          bytesRead = readBefore;
          return query(key, values, lock);
        });
  }

  private List<Row> query(Key key, List<Object> values, Lock lock) throws SQLException {
    Sql sql = selection().add("(").matchesAny(key, padded(values)).add(")").andAll(where);
    Session.Use<ResultSet, List<Row>> reader = result -> rowsOf(result, values.size());
    // Parsing is much of what one key costs the server. Lists gain little, and have many lengths.
    return values.size() == 1 && key.isExact() && where.isEmpty()
        ? session.queryByIntegers(locking(sql, lock), session.dialect().fetchSize(table), reader)
        : session.query(locking(sql, lock), reader);
  }

  private Sql selection() {
    return session
        .sql(table)
        .add("SELECT ")
        .selected(cells)
        .add(" FROM ")
        .tableName()
        .add(" WHERE ");
  }

  private Sql locking(Sql sql, Lock lock) {
    return sql.add(session.dialect().lockClause(lock));
  }

  private List<Row> rowsOf(ResultSet result, int most) throws SQLException {
    List<Row> rows = new ArrayList<>(most);
    while (result.next()) {
      Row row = session.readRow(result, table, cells);
      bytesRead += row.bytes();
      if (bytesRead > Limits.REPLY_BYTES) {
        throw Limits.replyTooLarge();
      }
      if (rows.size() == most) {
        throw new SchemaChanged(null);
      }
      rows.add(row);
    }
    return rows;
  }

  static List<Object> padded(List<Object> values) {
    if (values.size() <= PADDING_STEP || values.size() % PADDING_STEP == 0) {
      return values;
    }
    List<Object> padded = new ArrayList<>(values.size() + PADDING_STEP);
    padded.addAll(values);
    while (padded.size() % PADDING_STEP != 0) {
      padded.add(values.get(0));
    }
    return padded;
  }

  private static void mark(Key key, BitSet cells) {
    for (Column column : key.columns()) {
      cells.set(column.index());
    }
  }
}
