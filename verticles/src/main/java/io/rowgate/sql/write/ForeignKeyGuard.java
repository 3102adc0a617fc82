package io.rowgate.sql.write;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Operator;
import io.rowgate.codecs.Row;
import io.rowgate.codecs.RowgateException;
import io.rowgate.codecs.Text;
import io.rowgate.plan.Plan.Assignment;
import io.rowgate.plan.Plan.Filter;
import io.rowgate.plan.Plan.RowWrite;
import io.rowgate.plan.Reference;
import io.rowgate.plan.RowPredicate;
import io.rowgate.plan.RowRule;
import io.rowgate.plan.Rules;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.Values;
import io.rowgate.sql.session.Lock;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a write's foreign keys to the parent rows that its caller's rules admit. Another caller's
 * row and a missing one get the same answer.
 */
final class ForeignKeyGuard {
  private ForeignKeyGuard() {}

  /** Marks the cells of the old row that {@link #check} needs. */
  static void markCells(RowWrite write, BitSet cells) {
    for (Reference reference : write.references()) {
      reference.columns().forEach(column -> cells.set(column.index()));
    }
  }

  /**
   * @param before null for an insert
   */
  static void check(RelatedRows related, RowWrite write, @Nullable Row before) throws SQLException {
    for (Reference reference : write.references()) {
      if (reference.isComputedFrom(write.assignments(), write.table())) {
        throw ErrorCode.FORBIDDEN.because(
            "This write changes a generated foreign key, which cannot be held to this caller's rows; the role's open_references would allow it");
      }
      List<@Nullable Object> parts = valuesAfter(write, reference.columns(), before);
      boolean needsNoParent =
          hasNull(write, reference.columns(), parts, before == null)
              || (before != null && parts.equals(valuesIn(before, reference.columns())))
              || (reference.parent().equals(write.table())
                  && parts.equals(valuesAfter(write, reference.parentColumns(), before)));
      if (!needsNoParent && !isAdmitted(related, write, reference, parts)) {
        throw noParent(reference);
      }
    }
  }

  /** A part that is left to its default is not known, so its key finds no parent. */
  private static boolean hasNull(
      RowWrite write, List<Column> columns, List<@Nullable Object> parts, boolean inserts) {
    return IntStream.range(0, parts.size())
        .filter(i -> parts.get(i) == null)
        .mapToObj(columns::get)
        .anyMatch(
            column -> column.is(Column.Trait.NULLABLE) && !(inserts && isFilledIn(write, column)));
  }

  private static boolean isFilledIn(RowWrite insert, Column column) {
    String declared = insert.table().detail().defaults().getOrDefault(column.name(), "NULL");
    return insert.assignmentTo(column) == null
        && (column.is(Column.Trait.GENERATED) || !declared.equalsIgnoreCase("NULL"));
  }

  private static boolean isAdmitted(
      RelatedRows related, RowWrite write, Reference reference, List<@Nullable Object> parts)
      throws SQLException {
    List<RowPredicate> rules = reference.rules();
    if (rules == null) {
      return false;
    }
    List<RowPredicate> where = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      Column column = reference.parentColumns().get(i);
      Object part = parts.get(i);
      if (part == null) {
        return false;
      }
      where.add(
          column.is(Column.Trait.EXACT) && part instanceof Long
              ? new RowRule(column, part)
              : new Filter(column, Operator.EQUAL, List.of(part)));
    }
    where.addAll(rules);
    // Older servers want more than SELECT for a lock, so only look-ups ask for one.
    boolean locks = Rules.lookUp(rules) || Rules.lookUp(write.view().writeRules());
    return related.exist(reference.parent(), where, locks ? Lock.SHARE : Lock.NONE);
  }

  private static List<@Nullable Object> valuesAfter(
      RowWrite write, List<Column> columns, @Nullable Row before) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Column column : columns) {
      Object old = before == null ? null : Key.stored(column, before);
      Assignment assignment = write.assignmentTo(column);
      Object given = assignment == null ? old : assignment.value();
      if (assignment != null && assignment.adds()) {
        given = number(old).add(number(given));
      }
      values.add(given == null ? null : Values.canonical(given));
    }
    return values;
  }

  private static List<@Nullable Object> valuesIn(Row row, List<Column> columns) {
    List<@Nullable Object> values = new ArrayList<>();
    columns.forEach(column -> values.add(Key.stored(column, row)));
    return values;
  }

  private static BigDecimal number(@Nullable Object value) {
    return new BigDecimal(Objects.requireNonNullElse(value, 0).toString());
  }

  private static RowgateException noParent(Reference reference) {
    return ErrorCode.FOREIGN_KEY.because(
        "A foreign key has no parent row among this caller's: "
            + Text.quoteAll(reference.columns().stream().map(Column::name).toList()));
  }
}
