package io.rowgate.sqlite;

import static io.rowgate.sql.session.CatalogQuery.lines;
import static io.rowgate.sqlite.SqliteDialect.quoted;
import static java.util.stream.Collectors.joining;

import io.rowgate.plan.Plan;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.Schema;
import io.rowgate.schema.Table;
import io.rowgate.sql.session.CatalogQuery.Line;
import io.rowgate.sql.session.Session;
import io.rowgate.sql.write.OwnChange.WrittenRow;
import io.rowgate.sql.write.PendingWrite;
import io.rowgate.sql.write.RowCapture;
import io.rowgate.sqlite.CaptureFunction.Side;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;

/**
 * Sees the rows of cascades and triggers, through triggers in the {@code temp} schema of the
 * connection that writes. They put nothing into the file. A table gets them when a write that can
 * reach it is first made.
 */
final class CaptureTriggers implements RowCapture {
  /** The driver allows a function 100 arguments. */
  private static final int CELLS_PER_CALL = 64;

  private static final Pattern REPLACES = Pattern.compile("(?i)\\bREPLACE\\b(?!\\s*\\()");

  private final Session session;
  private final Schema schema;
  private final long schemaVersion;
  private final List<Table> numbered = new ArrayList<>();
  private final CaptureFunction function;

  /** The tables whose whole reach has been seen to. */
  private final Set<String> prepared = new HashSet<>();

  private final Set<String> tried = new HashSet<>();
  private final Set<String> watched = new HashSet<>();

  /** The tables in which REPLACE may remove a row, which fires no trigger. */
  private final Set<String> replaceable = new HashSet<>();

  private long changesBefore;

  /** Drops the triggers that the session has. No transaction may be open. */
  CaptureTriggers(Session session, Schema schema) throws SQLException {
    this.session = session;
    this.schema = schema;
    function = new CaptureFunction(numbered, (SqliteQueries) session.dialect().queries());
    schemaVersion = Pragma.SCHEMA_VERSION.read(session);
    // This empties the schema. DROP TRIGGER would miss one whose table another process has dropped.
    execute("PRAGMA temp_store=MEMORY; PRAGMA temp_store=DEFAULT");
    Function.create(session.connection(), CaptureFunction.NAME, function);
    for (Line trigger :
        lines(session, "SELECT tbl_name, sql FROM sqlite_schema WHERE type='trigger'")) {
      if (REPLACES.matcher(trigger.text(1)).find()) {
        // Its choice holds for the triggers that it fires in turn. Its table may be a view.
        schema.tableNames().stream()
            .filter(trigger.text(0)::equalsIgnoreCase)
            .findFirst()
            .ifPresentOrElse(
                table -> replaceable.addAll(schema.sideEffects().ofAnyWrite(table)),
                () -> replaceable.addAll(schema.tableNames()));
      }
    }
  }

  /** False once another connection writes, or the tables may have other columns. */
  boolean fits(Session writer, Schema present) throws SQLException {
    return writer == session
        && present == schema
        && Pragma.SCHEMA_VERSION.read(writer) == schemaVersion;
  }

  /** Has triggers on all that these writes can reach. No transaction may be open. */
  void prepare(List<PendingWrite> writes) throws SQLException {
    for (PendingWrite pending : writes) {
      for (Plan.RowWrite write : pending.plan().writes()) {
        String name = write.table().name();
        if (!schema.sideEffects().isInert(name) && !prepared.contains(name)) {
          watch(name);
          for (String reached : schema.sideEffects().ofAnyWrite(name)) {
            watch(reached);
          }
          prepared.add(name);
        }
      }
    }
  }

  @Override
  public void start() throws SQLException {
    changesBefore = totalChanges();
    function.start();
  }

  @Override
  public Captured finish(Table table, Set<String> reach) throws SQLException {
    boolean hasOwnRow = watched.contains(table.name());
    long changed = totalChanges() - changesBefore;
    boolean sawAll = changed == function.counted() + (hasOwnRow ? 0 : 1);
    List<WrittenRow> rows = function.changes(session);
    function.stop();
    Set<String> unseen = new HashSet<>(reach);
    unseen.removeAll(watched);
    if (rows == null || (unseen.isEmpty() && !sawAll)) {
      return new Captured(List.of(), false, reach);
    }
    boolean changedNoMore = changed == 1 && !((SqliteTable) table.detail()).hidesChanges();
    return new Captured(NetChanges.of(rows), hasOwnRow, changedNoMore ? Set.of() : unseen);
  }

  /** Lets go of what a statement that failed has left. */
  void stop() {
    function.stop();
  }

  private long totalChanges() throws SQLException {
    return ((SQLiteConnection) session.connection()).getDatabase().total_changes();
  }

  private void watch(String name) throws SQLException {
    Table table = schema.table(name);
    if (table == null || table.isView() || !tried.add(name)) {
      return;
    }
    boolean replaces = replaceable.contains(name) || ((SqliteTable) table.detail()).replaces();
    if (replaces && hasOtherUniqueIndex(table)) {
      return;
    }
    int number = numbered.size();
    numbered.add(table);
    String old = calls(number, Side.BEFORE_UPDATE, "old");
    String script =
        trigger(number, "AFTER DELETE", calls(number, Side.DELETED, "old"))
            + trigger(number, "AFTER UPDATE", old + "; " + calls(number, Side.AFTER_UPDATE, "new"))
            + trigger(number, "AFTER INSERT", calls(number, Side.INSERTED, "new"));
    if (replaces) {
      String inTheWay = calls(number, Side.IN_THE_WAY, "held") + conflicts(table);
      script += trigger(number, "BEFORE INSERT", inTheWay);
      script += trigger(number, "BEFORE UPDATE", inTheWay);
    }
    try {
      // A trigger on a table that cannot be read would stop its writes too.
      session.connection().prepareStatement("SELECT * FROM main." + quoted(name)).close();
      execute(script);
      watched.add(name);
    } catch (SQLException e) {
      // A virtual table takes no triggers.
      if (SqliteErrors.faultOfSchema(e) == null) {
        throw e;
      }
    }
  }

  /** Whether a row can be in another's way by an index that is no key. */
  private boolean hasOtherUniqueIndex(Table table) throws SQLException {
    return !lines(
            session,
            "SELECT 1 FROM pragma_index_list(?) list, pragma_index_info(list.name) part"
                + " WHERE list.\"unique\" AND (list.partial OR part.cid<0)",
            table.name())
        .isEmpty();
  }

  private String trigger(int number, String event, String body) {
    return "CREATE TEMP TRIGGER %s %s ON main.%s WHEN %s() BEGIN %s; END;"
        .formatted(
            quoted("rowgate " + event + " " + number),
            event,
            quoted(numbered.get(number).name()),
            CaptureFunction.NAME,
            body);
  }

  private String calls(int number, Side side, String row) {
    List<Column> columns = numbered.get(number).columns();
    List<String> calls = new ArrayList<>();
    for (int from = 0; from < columns.size(); from += CELLS_PER_CALL) {
      List<String> cells =
          columns.subList(from, Math.min(columns.size(), from + CELLS_PER_CALL)).stream()
              .map(column -> row + "." + quoted(column.name()))
              .toList();
      // The function cannot learn a value's size without copying it to the heap.
      String tooLarge =
          cells.stream()
              .map(cell -> "octet_length(" + cell + ")>" + CaptureFunction.MOST_BYTES)
              .collect(joining(" OR "));
      calls.add(
          "CASE WHEN %2$s THEN %1$s(NULL) ELSE %1$s(%3$s,%4$s,%5$s) END"
              .formatted(
                  CaptureFunction.NAME,
                  tooLarge,
                  number,
                  CaptureFunction.SIDES.indexOf(side),
                  String.join(",", cells)));
    }
    return "SELECT " + String.join(",", calls);
  }

  private static String conflicts(Table table) {
    List<String> tests = new ArrayList<>();
    for (Key key : table.keys()) {
      List<String> parts = new ArrayList<>();
      for (int part = 0; part < key.columns().size(); part++) {
        String collation = key.collations().get(part);
        parts.add(
            isSame(key.columns().get(part))
                + (collation.isEmpty() ? "" : " COLLATE " + quoted(collation)));
      }
      tests.add(String.join(" AND ", parts));
    }
    Column rowId = ((SqliteTable) table.detail()).rowId();
    if (rowId != null) {
      tests.add(isSame(rowId));
    }
    return " FROM main.%s held WHERE %s"
        .formatted(quoted(table.name()), tests.isEmpty() ? "0" : String.join(" OR ", tests));
  }

  private static String isSame(Column column) {
    return "held." + quoted(column.name()) + "=new." + quoted(column.name());
  }

  private void execute(String script) throws SQLException {
    try (Statement statement = session.connection().createStatement()) {
      statement.executeUpdate(script);
    }
  }
}
