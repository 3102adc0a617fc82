package io.rowgate.sql;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Reply;
import io.rowgate.codecs.Row;
import io.rowgate.codecs.RowgateException;
import io.rowgate.codecs.Rows;
import io.rowgate.codecs.Text;
import io.rowgate.plan.Plan.Action;
import io.rowgate.plan.Plan.Assignment;
import io.rowgate.plan.Plan.Target;
import io.rowgate.plan.Plan.Write;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.sql.WriteStatements.Count;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each write means, on any database: its statement, the reads around it, and its {@link
 * Effects}. Committers decide which writes share a transaction.
 */
public final class RowWriter {
  private final Session session;
  private final Dialect dialect;
  private final Effects effects;
  private final WriteStatements statements;
  private final Set<Write> held = Collections.newSetFromMap(new IdentityHashMap<>());

  RowWriter(Session session, Effects effects) {
    this.session = session;
    this.effects = effects;
    dialect = session.dialect();
    statements = new WriteStatements(session);
  }

  /** Notes that this transaction has locked the write's row, of which it has the key cells. */
  public void holds(Write write, Row row) {
    held.add(write);
    noteRow(write.table(), row);
  }

  /** Whether the write is one statement, with nothing to read before or after it. */
  public boolean isPlain(Write write) {
    return !readsBefore(write) && !readsAfter(write, write.action());
  }

  /** The end of the run of plain writes of one shape that starts at {@code from}. */
  public int endOfRun(List<Write> writes, int from) {
    int end = from + 1;
    while (end < writes.size()
        && isPlain(writes.get(from))
        && isPlain(writes.get(end))
        && WriteStatements.haveSameShape(writes.get(from), writes.get(end))) {
      end++;
    }
    return end;
  }

  /** Applies one write, or a {@linkplain #endOfRun run} of them in one round trip. */
  public List<Reply.Written> applyRun(List<Write> run) throws SQLException {
    if (run.size() == 1) {
      return List.of(apply(run.get(0)));
    }
    Action action = run.get(0).action();
    run.forEach(this::noteTarget);
    noteSideEffects(run.get(0), action);
    List<Count> counts = statements.run(run, action);
    List<Reply.Written> replies = new ArrayList<>(run.size());
    for (int i = 0; i < run.size(); i++) {
      replies.add(reply(run.get(i), action, counts.get(i), null));
    }
    return replies;
  }

  /**
   * @throws RowgateException after which the transaction must be undone, unless it is a {@code
   *     precondition_failed}
   */
  public Reply.Written apply(Write write) throws SQLException {
    try {
      return apply(write, effects.isCapturing());
    } catch (TooLargeToCapture e) {
      effects.tooLargeToCapture(write.table());
      return apply(write, false);
    }
  }

  private Reply.Written apply(Write write, boolean capturing) throws SQLException {
    Target target = write.target();
    if (target == null || !readsBefore(write)) {
      noteTarget(write);
      return change(write, write.action(), null, capturing);
    }
    Row before = lock(write, target, capturing);
    boolean found = before != null && write.view().admits(before);
    if (write.action() != Action.UPSERT) {
      return found
          ? change(write, write.action(), before, capturing)
          : reply(write, write.action(), new Count(0, null), null);
    }
    if (found) {
      return change(write, Action.UPDATE, before, capturing);
    }
    try {
      return change(write, Action.INSERT, null, capturing);
    } catch (SQLException e) {
      // Another transaction may have inserted the row since it was looked for.
      Row raced = isDuplicate(e) ? lock(write, target, capturing) : null;
      if (raced == null || !write.view().admits(raced)) {
        throw e;
      }
      return change(write, Action.UPDATE, raced, capturing);
    }
  }

  private boolean readsBefore(Write write) {
    Target target = write.target();
    return target != null
        && (write.action() == Action.UPSERT
            || write.returning()
            || effects.isCapturing()
            || !write.conditions().isEmpty()
            || !write.view().rules().isEmpty()
            || (dialect.hasReturning() && adds(write))
            || (effects.needsIdentity(write.table())
                && !namesIdentity(write.table(), target)
                && !held.contains(write)));
  }

  private boolean readsAfter(Write write, Action action) {
    return action != Action.DELETE
        && (write.returning()
            || effects.isCapturing()
            || (action == Action.INSERT && dialect.hasReturning()));
  }

  private @Nullable Row lock(Write write, Target target, boolean capturing) throws SQLException {
    Table table = write.table();
    boolean returnsIt = write.returning() && write.action() == Action.DELETE;
    BitSet cells = capturing || returnsIt ? RowReader.allCells(table) : RowReader.keyCells(table);
    RowReader.markRuleCells(write.view(), cells);
    for (Assignment assignment : write.assignments()) {
      if (assignment.adds()) {
        cells.set(assignment.column().index());
      }
    }
    try {
      Row row = new RowReader(session, table, cells).find(target.key(), target.value(), Lock.WRITE);
      if (row != null) {
        noteRow(table, row);
      }
      return row;
    } catch (RowgateException e) {
      throw capturing && e.code() == ErrorCode.REPLY_TOO_LARGE ? new TooLargeToCapture() : e;
    }
  }

  private Reply.Written change(Write write, Action action, @Nullable Row before, boolean capturing)
      throws SQLException {
    Table table = write.table();
    if (before != null) {
      checkSums(write, before);
    }
    boolean wantsRow = action != Action.DELETE && (write.returning() || capturing);
    if (action == Action.UPDATE && WriteStatements.updated(write).isEmpty()) {
      Row same = write.returning() ? StoredRow.read(session, write, before, null) : null;
      return reply(write, action, new Count(1, null), same);
    }
    long changesBefore =
        effects.schema().sideEffects().isInert(table.name())
            ? -1
            : dialect.changeCount(session, table);
    if (changesBefore < 0 && !dialect.hasReturning()) {
      noteSideEffects(write, action);
    }

    Row after = null;
    Count count;
    if (dialect.hasReturning() && (wantsRow || action == Action.INSERT)) {
      List<Row> returned = runReturning(write, action);
      after = returned.isEmpty() ? null : returned.get(0);
      count = new Count(returned.size(), action == Action.INSERT ? idIn(table, after) : null);
    } else {
      count = statements.run(List.of(write), action).get(0);
    }
    checkCount(write, action, count.rows(), before != null);
    if (wantsRow && count.rows() == 1) {
      if (after == null) {
        after = StoredRow.read(session, write, before, count.insertedId());
      } else if (effects.schema().sideEffects().hasTriggers(table.name())) {
        after = StoredRow.afterTriggers(session, table, after);
      }
    }

    if (capturing && count.rows() == 1) {
      effects.written(table, before, after);
    }
    if (dialect.hasReturning()
        && (changesBefore < 0
            || dialect.changeCount(session, table) != changesBefore + count.rows())) {
      noteSideEffects(write, action);
    }
    return reply(write, action, count, action == Action.DELETE ? before : after);
  }

  /** Reads to the end: a constraint may fail only then. */
  private List<Row> runReturning(Write write, Action action) throws SQLException {
    BitSet cells = RowReader.allCells(write.table());
    return session.query(
        statements.of(write, action).add(" RETURNING ").selected(cells),
        result -> {
          List<Row> rows = new ArrayList<>(1);
          while (rows.size() < 2 && result.next()) {
            rows.add(session.readRow(result, write.table(), cells));
          }
          return rows;
        });
  }

  private static void checkCount(Write write, Action action, int rows, boolean existed) {
    if (rows > 1) {
      throw new SchemaChanged(null);
    }
    if (rows == 0 && existed && !write.conditions().isEmpty()) {
      throw ErrorCode.PRECONDITION_FAILED.because("The row does not meet the conditions in 'if'");
    }
    if (rows == 0 && (existed || action == Action.INSERT)) {
      throw ErrorCode.WRITE_IGNORED.because(
          "Table "
              + Text.quote(write.table().name())
              + " ignored the write, by a trigger or on a conflict with another row");
    }
  }

  /** A loosely typed database would turn text into zero, and an overflow into a real. */
  private static void checkSums(Write write, Row before) {
    for (Assignment assignment : write.assignments()) {
      Column column = assignment.column();
      Object old = assignment.adds() ? before.value(column.index()) : null;
      if (old instanceof String) {
        throw ErrorCode.WRONG_TYPE.because(
            "Column " + Text.quote(column.name()) + " of this row holds no number to increment");
      }
      if (old instanceof Long a
          && assignment.value() instanceof Long b
          && !column.is(Column.Trait.UNSIGNED)
          && ((a ^ (a + b)) & (b ^ (a + b))) < 0) {
        throw ErrorCode.OUT_OF_RANGE.because(
            "The sum is out of range for column " + Text.quote(column.name()));
      }
    }
  }

  /** The reply to a write that changed {@code count} rows, with no row to return. */
  public static Reply.Written reply(Write write, int count) {
    return reply(write, write.action(), new Count(count, null), null);
  }

  private static Reply.Written reply(Write write, Action action, Count count, @Nullable Row row) {
    Column idColumn = write.table().autoIncrement();
    return new Reply.Written(
        write.datasource(),
        count.rows(),
        action == Action.INSERT,
        idColumn != null && write.view().shows(idColumn) ? count.insertedId() : null,
        write.returning()
            ? new Rows(write.view().project(List.of()), row == null ? List.of() : List.of(row))
            : null);
  }

  private void noteTarget(Write write) {
    Target target = write.target();
    if (target != null && namesIdentity(write.table(), target)) {
      effects.touched(write.table(), target.value());
    }
  }

  private void noteRow(Table table, Row row) {
    Key identity = table.identity();
    effects.touched(table, identity == null ? null : identity.valueIn(row));
  }

  /** Notes the tables that the write's cascades and triggers may change. */
  public void noteSideEffects(Write write, Action action) {
    SideEffects sideEffects = effects.schema().sideEffects();
    Table table = write.table();
    if (sideEffects.isInert(table.name())) {
      return;
    }
    Set<String> reached =
        switch (action) {
          case INSERT -> sideEffects.ofInsert(table.name());
          case DELETE -> sideEffects.ofDelete(table.name());
          default -> sideEffects.ofUpdate(table.name(), updatedColumns(write));
        };
    effects.touched(reached, sideEffects.hasTriggers(table.name()) ? "trigger" : "cascade");
  }

  private static List<String> updatedColumns(Write write) {
    List<String> names = new ArrayList<>();
    WriteStatements.updated(write).forEach(assignment -> names.add(assignment.column().name()));
    write.table().columns().stream()
        .filter(column -> column.is(Column.Trait.GENERATED))
        .forEach(column -> names.add(column.name()));
    return names;
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean namesIdentity(Table table, Target target) {
    return target.key() == table.identity() && target.key().isExact();
  }

  private static boolean adds(Write write) {
    return write.assignments().stream().anyMatch(Assignment::adds);
  }

  private static @Nullable Number idIn(Table table, @Nullable Row row) {
    Column column = table.autoIncrement();
    return row == null || column == null ? null : (Number) row.value(column.index());
  }

  private boolean isDuplicate(SQLException failure) {
    return dialect.explain(failure) instanceof RowgateException explained
        && explained.code() == ErrorCode.DUPLICATE_KEY;
  }

  /** The old row is too large for a change event; nothing has been written yet. */
  private static final class TooLargeToCapture extends RuntimeException {
    TooLargeToCapture() {
      super(null, null, false, false);
    }
  }
}
