package io.rowgate.sql.read;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Text;
import io.rowgate.plan.Plan;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import io.rowgate.sql.session.Dialect;
import io.rowgate.sql.session.QuerySyntax.SortKey;
import io.rowgate.sql.session.Sql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An order of rows or groups that a cursor can name a place in. A table's is the caller's terms,
 * then a key. The key runs in the direction of the last term, so that one index can serve both.
 * NULL sorts below every value.
 */
final class Ordering {
  /**
   * @param value what is selected to learn a row's place
   */
  record Term(String expression, String value, Column column, boolean descending) {}

  /**
   * Rows that are equal in the first {@code equalTerms} terms and pass a test on the next.
   *
   * @param test appends the conditions, each led by AND
   */
  record Range(int equalTerms, Consumer<Sql> test) {
    static final Range ALL = new Range(0, sql -> {});
  }

  private enum Ending {
    /** A key, so that an index may lead to any place. */
    KEY,
    /** What tells the rows apart, but no index has. */
    DISTINCT,
    /** Every column. Rows that still tie are as good as identical, so a cursor counts them. */
    TIES
  }

  private final Dialect dialect;
  private final String subject;
  private final Ending ending;
  private final List<Term> terms = new ArrayList<>();

  /** Kept, since a snapshot has a cursor for each row. */
  private int fingerprint;

  private Ordering(Dialect dialect, String subject, Ending ending) {
    this.dialect = dialect;
    this.subject = subject;
    this.ending = ending;
  }

  /**
   * @throws io.rowgate.codecs.RowgateException for a table that has no key to page by
   */
  static Ordering ofPages(Dialect dialect, TableView view, List<Plan.Sort> order) {
    if (!hasKey(dialect, view) && !view.table().isView()) {
      throw ErrorCode.NOT_A_KEY.because(
          "Table "
              + Text.quote(view.name())
              + " has no primary key, nor a unique key without nulls, to page by");
    }
    return ofRows(dialect, view, order);
  }

  static Ordering ofRows(Dialect dialect, TableView view, List<Plan.Sort> order) {
    Table table = view.table();
    Ordering ordering =
        new Ordering(dialect, table.name(), hasKey(dialect, view) ? Ending.KEY : Ending.TIES);
    for (Plan.Sort sort : order) {
      Column column = sort.column();
      ordering.add(dialect.sortKey(table, column), table, column, sort.descending());
    }
    boolean descending = !order.isEmpty() && order.get(order.size() - 1).descending();
    if (ordering.ending == Ending.TIES) {
      for (Column column : view.columns()) {
        for (SortKey key : dialect.queries().tieBreaks(table, column)) {
          ordering.add(new Term(key.expression(), key.value(), key.column(), descending));
        }
      }
      return ordering;
    }
    Column rowId = dialect.rowId(table);
    Key key = keyOf(view, rowId);
    for (int part = 0; key != null && part < key.columns().size(); part++) {
      Column column = key.columns().get(part);
      ordering.add(dialect.keyPart(table, key, part), table, column, descending);
    }
    if (rowId != null && (key == null || !key.isTotal())) {
      ordering.add(dialect.column(table, rowId), table, rowId, descending);
    }
    return ordering;
  }

  /**
   * @param subject differs where a cursor of other groups must be refused
   */
  static Ordering ofGroups(Dialect dialect, String subject, List<Term> terms) {
    Ordering ordering = new Ordering(dialect, subject, Ending.DISTINCT);
    terms.forEach(ordering::add);
    return ordering;
  }

  static boolean hasKey(Dialect dialect, TableView view) {
    return dialect.rowId(view.table()) != null || keyOf(view, null) != null;
  }

  private static @Nullable Key keyOf(TableView view, @Nullable Column rowId) {
    return view.keys().stream()
        .filter(key -> key.isTotal() || (key.primary() && rowId != null))
        .findFirst()
        .orElse(null);
  }

  List<Term> terms() {
    return terms;
  }

  /** Whether several rows may have one place. */
  boolean hasTies() {
    return ending == Ending.TIES;
  }

  /** Whether a place is compared only with integer columns. */
  boolean isByIntegers() {
    return ending == Ending.KEY
        && terms.stream().allMatch(term -> term.column.is(Column.Trait.EXACT));
  }

  /** The same on every node, and different for another table or order. */
  int fingerprint() {
    if (fingerprint == 0) {
      StringBuilder text = new StringBuilder(subject);
      terms.forEach(term -> text.append(term.expression).append(term.descending ? '-' : '+'));
      fingerprint = text.toString().hashCode();
    }
    return fingerprint;
  }

  /**
   * The rows after a place, and if it {@link #hasTies} those at it, as consecutive ranges. By a key
   * each is one seek in an index, however many rows tie, which a single condition with ORs is not.
   */
  List<Range> after(List<@Nullable Object> values) {
    List<@Nullable Object> place = new ArrayList<>(values);
    if (isByIntegers()) {
      place.replaceAll(Ordering::narrowed);
    }
    if (ending != Ending.KEY) {
      return List.of(new Range(0, sql -> appendAfter(sql.add(" AND "), place)));
    }
    List<Range> ranges = new ArrayList<>();
    for (int i = terms.size() - 1; i >= 0; i--) {
      int equalTerms = i;
      for (Consumer<Sql> test : later(terms.get(i), place.get(i))) {
        ranges.add(
            new Range(
                equalTerms,
                sql -> {
                  for (int term = 0; term < equalTerms; term++) {
                    appendEqual(sql.add(" AND "), terms.get(term), place.get(term));
                  }
                  test.accept(sql.add(" AND "));
                }));
      }
    }
    return ranges;
  }

  /** Leaves out the terms that are fixed in a range: a planner may not see that they are. */
  void appendOrderBy(Sql sql, Range range) {
    for (int i = range.equalTerms; i < terms.size(); i++) {
      sql.add(i == range.equalTerms ? " ORDER BY " : ",").add(terms.get(i).expression);
      sql.add(terms.get(i).descending ? " DESC" : "");
    }
  }

  /** MySQL's sort values are decimals, and a prepared statement takes only longs. */
  private static @Nullable Object narrowed(@Nullable Object value) {
    return value instanceof BigDecimal number
            && number.scale() == 0
            && number.unscaledValue().bitLength() < Long.SIZE
        ? (Object) number.longValue()
        : value;
  }

  private void appendAfter(Sql sql, List<@Nullable Object> place) {
    for (int i = 0; i < terms.size(); i++) {
      sql.add("(");
      for (Consumer<Sql> test : later(terms.get(i), place.get(i))) {
        test.accept(sql);
        sql.add(" OR ");
      }
      appendEqual(sql, terms.get(i), place.get(i));
      sql.add(" AND ");
    }
    sql.add(hasTies() ? "1=1" : "1=0").add(")".repeat(terms.size()));
  }

  /** The tests for the values that follow this one, in their order. */
  private List<Consumer<Sql>> later(Term term, @Nullable Object value) {
    if (value == null) {
      return term.descending
          ? List.of()
          : List.of(sql -> sql.add(term.expression + " IS NOT NULL"));
    }
    Consumer<Sql> beyond =
        sql -> sql.add(term.expression).add(term.descending ? " < " : " > ").value(value);
    return term.descending && term.column.is(Column.Trait.NULLABLE)
        ? List.of(beyond, sql -> appendEqual(sql, term, null))
        : List.of(beyond);
  }

  private void appendEqual(Sql sql, Term term, @Nullable Object value) {
    sql.add(term.expression);
    if (value == null) {
      sql.add(" IS NULL");
    } else {
      sql.add(value instanceof String ? dialect.tiesWithText() : " = ").value(value);
    }
  }

  private void add(String expression, Table table, Column column, boolean descending) {
    add(new Term(expression, dialect.sortValue(table, column), column, descending));
  }

  private void add(Term next) {
    if (terms.stream().noneMatch(term -> term.expression.equals(next.expression))) {
      terms.add(next);
    }
  }
}
