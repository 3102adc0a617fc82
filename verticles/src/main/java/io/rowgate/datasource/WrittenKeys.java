package io.rowgate.datasource;

import io.rowgate.codecs.Reply;
import io.rowgate.plan.Plan;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.RowName;
import io.rowgate.schema.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The key values that a write gives to its row, or finds it by. Another writer may only just have
 * taken one from another row, which the cache would go on showing for it in place of this one.
 */
final class WrittenKeys {
  private WrittenKeys() {}

  /**
   * @param reply null if the write failed, or may have
   */
  static void forEach(Plan plan, @Nullable Reply reply, Consumer<RowName> action) {
    if (plan instanceof Plan.Batch batch) {
      for (int i = 0; i < batch.writes().size(); i++) {
        Reply result = reply instanceof Reply.Batched all ? all.results().get(i) : null;
        forEach(batch.writes().get(i), result, action);
      }
      return;
    }
    Plan.Write write = (Plan.Write) plan;
    Number insertedId = reply instanceof Reply.Written written ? written.insertedId() : null;
    for (Key key : write.table().keys()) {
      Object value = given(write, key, insertedId);
      if (value != null) {
        action.accept(new RowName(write.table(), key, value));
      }
    }
    Plan.Target target = write.target();
    // An exact identity is evicted as the row that the write touches.
    if (target != null
        && !(target.key().isExact() && target.key().equals(write.table().identity()))) {
      action.accept(new RowName(write.table(), target.key(), target.value()));
    }
  }

  private static @Nullable Object given(Plan.Write write, Key key, @Nullable Number insertedId) {
    List<Object> parts = new ArrayList<>();
    for (Column column : key.columns()) {
      Plan.Assignment assignment = write.assignmentTo(column);
      Object part = assignment == null || assignment.adds() ? null : assignment.value();
      if (insertedId != null && column.is(Column.Trait.AUTO_INCREMENT)) {
        part = Values.forColumn(column, insertedId);
      }
      if (part == null) {
        return null;
      }
      parts.add(Values.canonical(part));
    }
    return key.valueOf(parts);
  }
}
