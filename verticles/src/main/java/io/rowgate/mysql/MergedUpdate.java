package io.rowgate.mysql;

import io.rowgate.codecs.Reply;
import io.rowgate.plan.Plan.Action;
import io.rowgate.plan.Plan.Assignment;
import io.rowgate.plan.Plan.Target;
import io.rowgate.plan.Plan.Write;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.ValueType;
import io.rowgate.sql.RowWriter;
import io.rowgate.sql.Session;
import io.rowgate.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Updates of one shape to different rows, which the transaction holds, as one statement. */
final class MergedUpdate {
  private MergedUpdate() {}

  /** CASE gives all its values one type, which changes none of these. */
  static boolean accepts(List<Write> run) {
    Write first = run.get(0);
    if (first.action() != Action.UPDATE) {
      return false;
    }
    Key key = targetOf(first).key();
    if (key.isComposite() || !key.isExact() || first.assignsPartOf(key)) {
      return false;
    }
    for (Assignment assignment : first.assignments()) {
      ValueType type = assignment.column().type();
      if (type != ValueType.TEXT && !assignment.column().is(Column.Trait.EXACT)) {
        return false;
      }
    }
    Set<Object> rows = new HashSet<>();
    return run.stream().allMatch(write -> rows.add(targetOf(write).value()));
  }

  static List<Reply.Written> apply(Session session, RowWriter writer, List<Write> run)
      throws SQLException {
    Write first = run.get(0);
    Key key = targetOf(first).key();
    List<Object> rows = new ArrayList<>(run.size());
    run.forEach(write -> rows.add(targetOf(write).value()));
    Sql sql = session.sql(first.table()).add("UPDATE ").tableName();
    for (int i = 0; i < first.assignments().size(); i++) {
      sql.add(i == 0 ? " SET " : ",").assigning(first.assignments().get(i));
      sql.add("CASE ").column(key.columns().get(0));
      for (int row = 0; row < run.size(); row++) {
        sql.add(" WHEN ").value(rows.get(row));
        sql.add(" THEN ").value(run.get(row).assignments().get(i).value());
      }
      sql.add(" END");
    }
    writer.noteSideEffects(first, Action.UPDATE);
    if (session.update(sql.add(" WHERE ").matchesAny(key, rows)) != run.size()) {
      throw new SQLException("An earlier write of this transaction took away one of the rows");
    }
    return run.stream().map(write -> RowWriter.reply(write, 1)).toList();
  }

  private static Target targetOf(Write write) {
    return Objects.requireNonNull(write.target());
  }
}
