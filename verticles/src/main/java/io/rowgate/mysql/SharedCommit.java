package io.rowgate.mysql;

import io.rowgate.codecs.Reply;
import io.rowgate.codecs.Row;
import io.rowgate.codecs.RowgateException;
import io.rowgate.plan.Plan.Target;
import io.rowgate.plan.Plan.Write;
import io.rowgate.schema.Key;
import io.rowgate.schema.Table;
import io.rowgate.sql.Lock;
import io.rowgate.sql.PendingWrite;
import io.rowgate.sql.RowReader;
import io.rowgate.sql.RowWriter;
import io.rowgate.sql.Session;
import io.rowgate.sql.Transactions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One try at applying several requests' writes to one table in an open transaction. */
final class SharedCommit {
  private final Session session;
  private final Table table;
  private final List<PendingWrite> members;
  private final List<Runnable> outcomes = new ArrayList<>();
  private final Set<Write> held = Collections.newSetFromMap(new IdentityHashMap<>());

  SharedCommit(Session session, List<PendingWrite> writes) {
    this.session = session;
    table = writes.get(0).plan().table();
    members = new ArrayList<>(writes);
  }

  /** Gives the number of writes that took part. */
  int apply(RowWriter writer, Lock lock) throws SQLException {
    for (Key key : table.keys()) {
      lockRows(writer, key, lock);
    }
    List<Write> writes = members.stream().map(SharedCommit::writeOf).toList();
    for (int from = 0, end; from < writes.size(); from = end) {
      end = writer.endOfRun(writes, from);
      applyRun(writer, writes.subList(from, end), members.subList(from, end));
    }
    return writes.size();
  }

  /** After the commit. */
  void settle() {
    outcomes.forEach(Runnable::run);
  }

  void failAll(RuntimeException failure) {
    members.forEach(member -> member.fail(failure));
  }

  private void applyRun(RowWriter writer, List<Write> run, List<PendingWrite> owners)
      throws SQLException {
    try {
      List<Reply.Written> replies =
          run.size() > 1 && held.containsAll(run) && MergedUpdate.accepts(run)
              ? MergedUpdate.apply(session, writer, run)
              : writer.applyRun(run);
      outcomes.add(
          () -> {
            for (int i = 0; i < owners.size(); i++) {
              owners.get(i).succeed(replies.get(i));
            }
          });
    } catch (RowgateException e) {
      if (!Transactions.isHarmless(e, run.get(0))) {
        throw e;
      }
      outcomes.add(() -> owners.get(0).fail(e));
    }
  }

  /** Locks the rows named by this key, and drops the members whose row is someone else's. */
  private void lockRows(RowWriter writer, Key key, Lock lock) throws SQLException {
    Set<Object> values = new HashSet<>();
    for (PendingWrite member : members) {
      Object value = valueOf(member, key);
      if (value != null) {
        values.add(value);
      }
    }
    if (values.isEmpty()) {
      return;
    }
    RowReader reader = new RowReader(session, table, RowReader.keyCells(table));
    Map<Object, Row> locked = reader.findAll(key, values, lock);
    values.removeAll(locked.keySet());
    if (lock == Lock.WRITE_IF_FREE && !values.isEmpty()) {
      Set<Object> taken = reader.findAll(key, values, Lock.NONE).keySet();
      members.removeIf(member -> taken.contains(valueOf(member, key)));
    }
    for (PendingWrite member : members) {
      Row row = locked.get(valueOf(member, key));
      if (row != null) {
        writer.holds(writeOf(member), row);
        held.add(writeOf(member));
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static @Nullable Object valueOf(PendingWrite member, Key key) {
    Target target = writeOf(member).target();
    return target != null && target.key() == key ? target.value() : null;
  }

  private static Write writeOf(PendingWrite member) {
    return (Write) member.plan();
  }
}
