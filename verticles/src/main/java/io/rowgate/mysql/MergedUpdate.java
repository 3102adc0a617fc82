package io.rowgate.mysql;

import io.rowgate.plan.Plan.Action;
import io.rowgate.plan.Plan.Assignment;
import io.rowgate.plan.Plan.Target;
import io.rowgate.plan.Plan.Write;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.ValueType;
import io.rowgate.sql.Dialect;
import io.rowgate.sql.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Updates of one shape to different rows, as one statement with a CASE for each column. */
final class MergedUpdate {
  private MergedUpdate() {}

  static @Nullable Sql of(Dialect dialect, List<Write> run) {
    Write first = run.get(0);
    if (first.action() != Action.UPDATE) {
      return null;
    }
    Key key = targetOf(first).key();
    List<Object> rows = run.stream().map(write -> targetOf(write).value()).toList();
    if (key.isComposite()
        || !key.isExact()
        || first.assignsPartOf(key)
        || !first.assignments().stream().allMatch(MergedUpdate::survivesCase)
        || new HashSet<>(rows).size() < rows.size()) {
      return null;
    }
    Sql sql = new Sql(dialect, first.table()).add("UPDATE ").tableName();
    for (int i = 0; i < first.assignments().size(); i++) {
      sql.add(i == 0 ? " SET " : ",").assigning(first.assignments().get(i));
      sql.add("CASE ").column(key.columns().get(0));
      for (int row = 0; row < run.size(); row++) {
        sql.add(" WHEN ").value(rows.get(row));
        sql.add(" THEN ").value(run.get(row).assignments().get(i).value());
      }
      sql.add(" END");
    }
    return sql.add(" WHERE ").matchesAny(key, rows);
  }

  /** CASE gives all its values one type, which could round a decimal or a real. */
  private static boolean survivesCase(Assignment assignment) {
    Column column = assignment.column();
    return column.type() == ValueType.TEXT || column.is(Column.Trait.EXACT);
  }

  private static Target targetOf(Write write) {
    return Objects.requireNonNull(write.target());
  }
}
