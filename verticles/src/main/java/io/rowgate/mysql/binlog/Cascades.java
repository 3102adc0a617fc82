package io.rowgate.mysql.binlog;

import io.rowgate.codecs.Row;
import io.rowgate.schema.Column;
import io.rowgate.schema.SideEffects;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tables in which foreign keys follow a change to one table. The log has no rows for those. */
final class Cascades {
  private record Referenced(int cell, Set<String> followers) {}

  private final Set<String> ofDelete;
  private final Set<String> ofAnyUpdate;
  private final List<Referenced> referenced = new ArrayList<>();
  private final boolean comparable;

  /**
   * @param decoder null if the table's rows cannot be read
   */
  Cascades(
      String table, boolean ownDatabase, Shapes.Reading reading, @Nullable RowDecoder decoder) {
    SideEffects effects = reading.cascades();
    ofDelete = new HashSet<>(effects.ofDelete(table));
    for (String parent : reading.unseenParents()) {
      // It may be the child of any table of its database that is not its own descendant.
      Set<String> followers = effects.ofDelete(parent);
      if (ownDatabase && !followers.contains(table)) {
        ofDelete.addAll(followers);
      }
    }
    ofAnyUpdate = effects.ofAnyUpdate(table);
    comparable = decoder != null && !decoder.hidesColumns();
    if (decoder != null && !ofAnyUpdate.isEmpty()) {
      for (Column column : decoder.table().columns()) {
        Set<String> followers = effects.ofUpdate(table, List.of(column.name()));
        if (!followers.isEmpty()) {
          referenced.add(new Referenced(column.index(), followers));
        }
      }
    }
  }

  /** For an event whose rows are not looked at. */
  Set<String> ofAny(EventType type) {
    return type == EventType.DELETE_ROWS
        ? ofDelete
        : type == EventType.UPDATE_ROWS ? ofAnyUpdate : Set.of();
  }

  void follow(@Nullable Row before, @Nullable Row after, Consumer<Set<String>> changed) {
    if (before == null) {
      return;
    }
    if (after == null || !comparable) {
      changed.accept(after == null ? ofDelete : ofAnyUpdate);
      return;
    }
    for (Referenced column : referenced) {
      if (!Objects.equals(before.value(column.cell), after.value(column.cell))) {
        changed.accept(column.followers);
      }
    }
  }
}
