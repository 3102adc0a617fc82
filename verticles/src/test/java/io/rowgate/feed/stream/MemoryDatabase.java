package io.rowgate.feed.stream;

import io.rowgate.codecs.Row;
import io.rowgate.feed.source.ChangeSink;
import io.rowgate.feed.source.ChangeSource;
import io.rowgate.feed.source.FeedTables;
import io.rowgate.feed.source.HistoryLostException;
import io.rowgate.feed.source.LogPosition;
import io.rowgate.feed.source.Outage;
import io.rowgate.feed.source.ResetReason;
import io.rowgate.plan.RowPredicate;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Tables of {@code (id, tenant, note)} with a log that can be replayed, whose timing a test
 * controls: the live feed can lag, and commits can be logged before they are visible.
 */
final class MemoryDatabase implements ChangeSource, FeedTables {
  static final Table A = table("a");
  static final Table B = table("b");
  static final Table UNEXPOSED = table("unexposed");

  private static final long HISTORY = 77;

  final AtomicInteger replays = new AtomicInteger();
  final AtomicInteger pagesRead = new AtomicInteger();
  final AtomicInteger peakReplays = new AtomicInteger();
  volatile boolean refusesReplays;
  volatile Outage outage;
  volatile int purgedUpTo;
  volatile Table unreadable;

  private final AtomicInteger openReplays = new AtomicInteger();
  private final List<Consumer<ChangeSink>> log = new ArrayList<>();
  private final List<Runnable> invisible = new ArrayList<>();
  private final Map<Table, ConcurrentSkipListMap<Long, Row>> rows =
      Map.of(
          A, new ConcurrentSkipListMap<>(),
          B, new ConcurrentSkipListMap<>(),
          UNEXPOSED, new ConcurrentSkipListMap<>());
  private ChangeSink live;
  private int fed;
  private boolean lagging;
  private boolean hiding;

  /** The changes of one commit. */
  final class Transaction {
    private final List<Consumer<ChangeSink>> calls = new ArrayList<>();

    Transaction put(Table table, long id, long tenant, String note) {
      Row.Builder row = new Row.Builder();
      row.cell().integer(id);
      row.cell().integer(tenant);
      row.cell().text(note);
      return change(table, id, row.build());
    }

    Transaction delete(Table table, long id) {
      return change(table, id, null);
    }

    Transaction truncate(Table table) {
      rows.get(table).clear();
      calls.add(sink -> sink.reset(Set.of(table.name()), ResetReason.SCHEMA_CHANGE));
      return this;
    }

    private Transaction change(Table table, long id, Row after) {
      Row before = rows.get(table).get(id);
      long ordinal = 3L * (calls.size() + 1);
      if (before != null || after != null) {
        calls.add(sink -> sink.row(ordinal, 1000, table, before, after));
      }
      invisible.add(() -> rows.get(table).compute(id, (key, old) -> after));
      if (!hiding) {
        show();
      }
      return this;
    }
  }

  static Table table(String name) {
    List<Column> columns =
        List.of(
            column("id", 0, ValueType.INTEGER),
            column("tenant", 1, ValueType.INTEGER),
            column("note", 2, ValueType.TEXT));
    Key key = new Key(columns.subList(0, 1), true, List.of(""));
    return new Table(name, columns, List.of(key), true, new NoDetail());
  }

  static Column column(String name, int index, ValueType type) {
    return new Column(name, index, type, Set.of(), new NoDetail());
  }

  synchronized void commit(Consumer<Transaction> work) {
    Transaction transaction = new Transaction();
    work.accept(transaction);
    LogPosition end = position(log.size() + 1);
    log.add(
        sink -> {
          transaction.calls.forEach(call -> call.accept(sink));
          sink.commit(end);
        });
    feed();
    notifyAll();
  }

  void put(Table table, long id, long tenant, String note) {
    commit(transaction -> transaction.put(table, id, tenant, note));
  }

  synchronized void lag(boolean lags) {
    lagging = lags;
    feed();
  }

  /** Later commits are logged, but no read sees them before {@link #awaitVisible}. */
  synchronized void hideCommits() {
    hiding = true;
  }

  synchronized void declareGap() {
    live.startAt(position(fed));
  }

  Collection<Row> rowsOf(Table table) {
    return rows.get(table).values();
  }

  static String idAt(int commits) {
    return "1." + Long.toString(HISTORY, 36) + ".0.1." + commits + ".0";
  }

  @Override
  public synchronized void start(ChangeSink sink) {
    live = sink;
    fed = log.size();
    live.startAt(position(fed));
  }

  @Override
  public void replay(LogPosition from, ChangeSink sink)
      throws HistoryLostException, IOException, InterruptedException {
    if (refusesReplays) {
      throw new IOException("down");
    }
    int next = (int) from.offset();
    boolean known = from.history() == HISTORY || from.history() == 0;
    if (!known || next < purgedUpTo || next > size()) {
      throw new HistoryLostException("unknown");
    }
    replays.incrementAndGet();
    peakReplays.accumulateAndGet(openReplays.incrementAndGet(), Math::max);
    try {
      sink.startAt(position(next));
      while (sink.isOpen()) {
        if (next < size()) {
          transaction(next++).accept(sink);
        } else {
          sink.flush();
          awaitCommit();
        }
      }
    } finally {
      openReplays.decrementAndGet();
    }
  }

  @Override
  public synchronized void awaitVisible() {
    show();
  }

  @Override
  public LogPosition logEnd() {
    return position(size());
  }

  @Override
  public SideEffects sideEffects() {
    return new SideEffects(List.of(), List.of());
  }

  @Override
  public LogPosition parseStart(String text) {
    return text.matches("log:\\d+")
        ? new LogPosition(1, Long.parseLong(text.substring(4)), 0, 0)
        : null;
  }

  @Override
  public String whyOff() {
    return null;
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public Outage outage() {
    return outage;
  }

  @Override
  public double lagSeconds() {
    return 0;
  }

  @Override
  public void close() {}

  @Override
  public String datasource() {
    return "main";
  }

  @Override
  public Collection<TableView> exposed() {
    return Stream.of(A, B).map(this::view).toList();
  }

  @Override
  public TableView view(Table shape) {
    return shape == UNEXPOSED ? null : new TableView("main", shape, false, TableView.Rights.ALL);
  }

  @Override
  public boolean hasForgottenShapes(String name) {
    return false;
  }

  @Override
  public List<TableView> recent(String name) {
    return exposed().stream().filter(view -> view.name().equals(name)).toList();
  }

  /** Ignores filters and rules, as a loose collation might. */
  @Override
  public TableScan scan(TableView view, List<RowPredicate> filters) {
    return (cursor, count) -> {
      pagesRead.incrementAndGet();
      long last = cursor == null ? Long.MIN_VALUE : Long.parseLong(cursor);
      if (view.table() == unreadable) {
        throw new IllegalStateException("unreadable");
      }
      List<Row> page =
          rows.get(view.table()).tailMap(last, false).values().stream().limit(count).toList();
      List<String> cursors = page.stream().map(row -> row.value(0).toString()).toList();
      return new ScannedRows(page, cursors, page.size() < count);
    };
  }

  private void show() {
    invisible.forEach(Runnable::run);
    invisible.clear();
  }

  private void feed() {
    if (live != null && !lagging) {
      while (fed < log.size()) {
        log.get(fed++).accept(live);
      }
      live.flush();
    }
  }

  private synchronized int size() {
    return log.size();
  }

  private synchronized Consumer<ChangeSink> transaction(int index) {
    return log.get(index);
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  private synchronized void awaitCommit() throws InterruptedException {
    wait(20);
  }

  private static LogPosition position(int commits) {
    return new LogPosition(1, commits, HISTORY, 0);
  }
}
