package io.rowgate.sql.read;

import io.rowgate.codecs.Limits;
import io.rowgate.codecs.Row;
import io.rowgate.plan.Plan;
import io.rowgate.plan.Predicates;
import io.rowgate.plan.TableView;
import io.rowgate.plan.Totals;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.sql.session.Dialect;
import io.rowgate.sql.session.Session;
import io.rowgate.sql.session.Sql;
import io.rowgate.sql.session.TimeLimit;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one page of rows or groups by keyset, within the limits on time and size. */
public final class PageReader {
  /** Rows have the cells that the plan shows or links by; their other cells are null. */
  public record PageRows(List<Row> rows, @Nullable String nextCursor) {}

  /** A page with the cursor after each of its rows. */
  public record PlacedRows(PageRows page, List<String> cursors) {}

  private final Plan.PageRead plan;
  private final Dialect dialect;
  private final PageSource source;
  private final Ordering ordering;
  private final List<Ordering.Range> ranges;
  private final PageCursor.Place start;

  /**
   * Needs no connection, so that a bad cursor is refused before one is borrowed.
   *
   * @throws io.rowgate.codecs.RowgateException if the table cannot be paged or the cursor is wrong
   */
  public PageReader(Dialect dialect, Plan.PageRead plan) {
    this.plan = plan;
    this.dialect = dialect;
    Totals totals = plan.totals();
    source = totals == null ? new TableRows(dialect, plan) : new GroupRows(dialect, plan, totals);
    ordering = source.ordering();
    String cursor = plan.cursor();
    start = cursor == null ? PageCursor.Place.FIRST : PageCursor.placeIn(cursor, ordering);
    ranges = cursor == null ? List.of(Ordering.Range.ALL) : ordering.after(start.values());
  }

  /** A page by itself, under a query's time limit. */
  public PageRows read(Session session) throws SQLException {
    return QueryReader.inTime(session, this::read);
  }

  /** As {@link #read(Session)}, for one who may have to go on after any of the rows. */
  public PlacedRows readPlaced(Session session) throws SQLException {
    List<PageCursor.Place> places = new ArrayList<>();
    PageRows page = QueryReader.inTime(session, deadline -> read(deadline, places));
    return new PlacedRows(
        page, places.stream().map(place -> PageCursor.of(place, ordering)).toList());
  }

  public PageRows read(Deadline deadline) throws SQLException {
    return read(deadline, null);
  }

  private PageRows read(Deadline deadline, @Nullable List<PageCursor.Place> places)
      throws SQLException {
    Session session = deadline.session();
    return session.withinAllowance(
        plan.table(),
        () -> {
          PageScan reading = new PageScan(session, places);
          try {
            return deadline.run(reading::page);
          } catch (TimeLimit.Exceeded e) {
            if (reading.hasMore) {
              return reading.result();
            }
            throw e;
          }
        });
  }

  /**
   * @throws io.rowgate.codecs.RowgateException as the constructor does
   */
  public static void check(Dialect dialect, Plan.PageRead plan) {
    var unused = new PageReader(dialect, plan);
  }

  /** The cursor after a row that has the cells which sort it; null if only a read can tell. */
  public @Nullable String cursorAfter(Row row) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Ordering.Term term : ordering.terms()) {
      int cell = term.column().index();
      boolean isRowId = term.column().equals(dialect.rowId(plan.table()));
      if (!isRowId && cell < 0) {
        return null;
      }
      Object value = isRowId ? null : row.value(cell);
      values.add(value == null ? null : dialect.queries().sortValueOf(term.column(), value));
    }
    PageCursor.Place place = byKey(new PageCursor.Place(values, 0));
    boolean lacksRowId = endsInRowId() && place.values().get(values.size() - 1) == null;
    return lacksRowId ? null : PageCursor.of(place, ordering);
  }

  /**
   * A row id only tells apart rows with a NULL in their key. Any other's place is named without.
   */
  private PageCursor.Place byKey(PageCursor.Place place) {
    List<Key> keys = plan.view().keys();
    if (!endsInRowId() || keys.isEmpty() || !keys.get(0).primary()) {
      return place;
    }
    List<Ordering.Term> terms = ordering.terms();
    List<@Nullable Object> values = new ArrayList<>(place.values());
    int last = terms.size() - 1;
    for (int i = 0; i < last; i++) {
      if (values.get(i) == null && keys.get(0).columns().contains(terms.get(i).column())) {
        return place;
      }
    }
    values.set(last, terms.get(last).descending() ? Long.MIN_VALUE : Long.MAX_VALUE);
    return new PageCursor.Place(values, 0);
  }

  private boolean endsInRowId() {
    List<Ordering.Term> terms = ordering.terms();
    return !terms.isEmpty()
        && terms.get(terms.size() - 1).column().equals(dialect.rowId(plan.table()));
  }

  /** The rows on all pages. */
  public long count(Deadline deadline) throws SQLException {
    Sql sql = deadline.session().sql(plan.table()).add("SELECT COUNT(*) FROM ");
    source.appendCounted(sql);
    return deadline.run(
        () -> deadline.session().query(sql, result -> result.next() ? result.getLong(1) : 0));
  }

  boolean takesOneStatement() {
    return ranges.size() <= 1;
  }

  /** Whether the table has a key to page by. */
  public static boolean canPage(Dialect dialect, TableView view) {
    return Ordering.hasKey(dialect, view);
  }

  /** Gives all of a plan's rows from one statement, in no order and with no limit. */
  public static void stream(Session session, Plan.PageRead plan, Consumer<Row> consumer)
      throws SQLException {
    BitSet cells = new BitSet();
    plan.projection().markCells(cells);
    Sql sql = session.sql(plan.table()).add("SELECT ").selected(cells);
    session.query(
        TableRows.appendMatching(sql.add(" FROM "), plan),
        session.dialect().streamingFetchSize(),
        result -> {
          while (result.next()) {
            Row row = session.readRow(result, plan.table(), cells);
            session.renewAllowance();
            consumer.accept(row);
          }
          return true;
        });
  }

  /** Only then is a page worth what {@link Dialect#selectPage} may cost the server. */
  private boolean mayCompareDates() {
    return plan.totals() != null
        || plan.table().isView()
        || (plan.cursor() != null
            && ordering.terms().stream().anyMatch(term -> term.column().is(Column.Trait.TEMPORAL)))
        || !comparesOnly(column -> !column.is(Column.Trait.TEMPORAL));
  }

  /** Whether its conditions and rules are all plain comparisons of such columns. */
  private boolean comparesOnly(Predicate<Column> kind) {
    return Predicates.leaves(plan.predicates()).stream()
        .allMatch(leaf -> leaf instanceof Plan.Filter filter && kind.test(filter.column()));
  }

  private final class PageScan {
    private final Session session;
    private final List<Row> rows = new ArrayList<>();
    private final @Nullable List<PageCursor.Place> places;
    private PageCursor.Place last = start;
    private long toSkip = start.ties();
    private long bytes;
    private long heapBytes;
    private boolean hasMore;

    PageScan(Session session, @Nullable List<PageCursor.Place> places) {
      this.places = places;
      if (places != null) {
        places.clear();
      }
      this.session = session;
    }

    PageRows page() throws SQLException {
      for (Ordering.Range range : ranges) {
        int fetchSize = toSkip > 0 ? dialect.streamingFetchSize() : dialect.fetchSize(plan.table());
        Sql sql = select(range);
        boolean byIntegers =
            plan.totals() == null
                && (plan.cursor() == null || ordering.isByIntegers())
                && comparesOnly(column -> column.is(Column.Trait.EXACT));
        if (byIntegers
            ? session.queryByIntegers(sql, fetchSize, this::takeUntilFull)
            : session.query(sql, fetchSize, this::takeUntilFull)) {
          break;
        }
      }
      return result();
    }

    PageRows result() {
      return new PageRows(rows, hasMore ? PageCursor.of(byKey(last), ordering) : null);
    }

    private Sql select(Ordering.Range range) {
      Sql sql =
          session
              .sql(plan.table())
              .add(mayCompareDates() ? dialect.selectPage(plan.table()) : "SELECT ");
      source.appendSelection(sql);
      range.test().accept(sql);
      ordering.appendOrderBy(sql, range);
      // One row more tells whether this page is the last.
      return sql.add(" LIMIT ").value(toSkip + plan.limit() + 1L - rows.size());
    }

    /** Whether there is a row beyond the page. */
    private boolean takeUntilFull(ResultSet result) throws SQLException {
      while (result.next()) {
        if (isFull()) {
          hasMore = true;
          if (rows.size() < plan.limit()) {
            // A driver that streams would read up to the limit before it closes the result.
            session.timeLimit().expire();
          }
          return true;
        }
        session.timeLimit().check();
        if (toSkip > 0 && start.isAt(sortValues(result))) {
          toSkip--;
          continue;
        }
        toSkip = 0;
        Row row = source.read(session, result);
        rows.add(row);
        bytes += plan.projection().bytesOf(row);
        heapBytes += row.heapBytes();
        if (isFull() || ordering.hasTies() || places != null) {
          last = last.next(sortValues(result));
        }
        if (places != null) {
          places.add(last);
        }
      }
      return false;
    }

    private List<@Nullable Object> sortValues(ResultSet result) throws SQLException {
      List<@Nullable Object> values = new ArrayList<>();
      for (Ordering.Term term : ordering.terms()) {
        values.add(session.readSortValue(result, source.positionOf(values.size()), term.column()));
      }
      return values;
    }

    private boolean isFull() {
      return rows.size() == plan.limit()
          || bytes >= Limits.PAGE_BYTES
          || heapBytes >= Limits.ROW_BYTES;
    }
  }
}
