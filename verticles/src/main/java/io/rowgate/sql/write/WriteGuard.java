package io.rowgate.sql.write;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Row;
import io.rowgate.codecs.Text;
import io.rowgate.config.Privilege;
import io.rowgate.plan.Plan.Assignment;
import io.rowgate.plan.Plan.RowWrite;
import io.rowgate.plan.Plan.WriteAction;
import io.rowgate.plan.PredicateEvaluator;
import io.rowgate.plan.RowPredicate;
import io.rowgate.plan.RowRule;
import io.rowgate.plan.Rules;
import io.rowgate.schema.Column;
import io.rowgate.schema.Values;
import io.rowgate.sql.session.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds the writes of one transaction to their callers' grants and rules. */
final class WriteGuard {
  private final Session session;

  WriteGuard(Session session) {
    this.session = session;
  }

  /** Whether the write has anything to be checked for beyond what its plan was. */
  static boolean concerns(RowWrite write) {
    return !write.view().writeRules().isEmpty() || !write.references().isEmpty();
  }

  /** Marks the cells of the old row that the checks need. */
  static void markCells(RowWrite write, BitSet cells) {
    Rules.markCells(write.view().writeRules(), cells);
    ForeignKeyGuard.markCells(write, cells);
  }

  /** Whether the caller may change this row, which the transaction has locked. */
  boolean admits(RowWrite write, Row before) throws SQLException {
    List<RowPredicate> rules = write.view().writeRules();
    return rules.isEmpty()
        || (Rules.mayPass(rules, before) && new RelatedRows(session).allow(rules, before));
  }

  /**
   * Refuses a write that would leave its row outside the rules. A look-up is decided before the
   * write, so that no row can be its own reason.
   *
   * @param action the write's own, or what its upsert turned out to be
   * @param before an {@linkplain #admits admitted} row; null for an insert
   * @return the new values of ruled columns, which the row must hold once it is stored
   */
  List<RowRule> check(RowWrite write, WriteAction action, @Nullable Row before)
      throws SQLException {
    if (write.action() == WriteAction.UPSERT) {
      write.view().require(action == WriteAction.INSERT ? Privilege.INSERT : Privilege.UPDATE);
    }
    if (!concerns(write)) {
      return List.of();
    }
    RelatedRows related = new RelatedRows(session);
    ForeignKeyGuard.check(related, write, before);
    List<RowRule> newValues = new ArrayList<>();
    for (RowPredicate rule : write.view().writeRules()) {
      RowRule value = newValue(write, rule, before);
      if (value != null) {
        if (!(rule instanceof RowPredicate.Exists lookUp
            ? related.allow(lookUp, value.value())
            : Rules.allows(rule, value))) {
          throw Rules.outside(value.column());
        }
        newValues.add(value);
      }
    }
    if (mayBeConverted(newValues) && !write.table().isTransactional()) {
      throw ErrorCode.FORBIDDEN.because(
          "Table "
              + Text.quote(write.table().name())
              + " may store the claim as another's, and has no transactions to undo that");
    }
    return newValues;
  }

  /** Whether only the stored row can tell that it holds these values. */
  static boolean mayBeConverted(List<RowRule> newValues) {
    for (RowRule value : newValues) {
      if (value.mayBeConverted()) {
        return true;
      }
    }
    return false;
  }

  /** Null if the write leaves the rule's column as it was. */
  private static @Nullable RowRule newValue(
      RowWrite write, RowPredicate rule, @Nullable Row before) {
    Column column = Rules.columnOf(rule);
    if (column == null) {
      throw ErrorCode.FORBIDDEN.because(
          "No row of "
              + Text.quote(write.table().name())
              + " is this caller's: its claim is empty");
    }
    Assignment given = write.assignmentTo(column);
    if (given == null && before == null) {
      throw ErrorCode.FORBIDDEN.because(
          "This caller must give " + Text.quote(column.name()) + " a value that its rules allow");
    }
    if (given == null || (before != null && !WriteStatements.updated(write).contains(given))) {
      return null;
    }
    if (given.value() == null || given.adds()) {
      throw Rules.outside(column);
    }
    RowRule value = new RowRule(column, Values.canonical(given.value()));
    return before != null && PredicateEvaluator.passes(List.of(value), before) ? null : value;
  }
}
