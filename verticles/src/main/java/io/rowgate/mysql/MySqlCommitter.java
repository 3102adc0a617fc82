package io.rowgate.mysql;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.RowgateException;
import io.rowgate.sql.Committer;
import io.rowgate.sql.Lock;
import io.rowgate.sql.PendingWrite;
import io.rowgate.sql.Session;
import io.rowgate.sql.Transactions;
import java.sql.SQLException;
import java.util.List;

/**
 * Commits the waiting writes of one table together. Rows that another transaction holds are left
 * for later. A wait that could not be foreseen, in an index, a parent row or a trigger, is cut
 * short. After any definite failure nothing is settled, and each write is run again on its own.
 */
final class MySqlCommitter implements Committer {
  private static final int LONGEST_SHARED_WAIT_MILLIS = 250;

  @Override
  public boolean isSerial() {
    return false;
  }

  @Override
  public void commit(Transactions transactions, List<PendingWrite> writes, Patience patience)
      throws SQLException {
    boolean alone = writes.size() == 1 && patience != Patience.NONE;
    if (!alone && writes.get(0).plan().table().isTransactional()) {
      together(transactions, writes, patience == Patience.FULL);
    }
    if (alone || patience == Patience.FULL) {
      for (PendingWrite write : writes) {
        transactions.commitAlone(write, true);
      }
    }
  }

  private static void together(Transactions transactions, List<PendingWrite> writes, boolean waits)
      throws SQLException {
    Session session = transactions.session();
    SharedCommit shared = new SharedCommit(transactions, writes);
    try {
      transactions
          .atomically(
              writer ->
                  waits
                      ? shared.apply(writer, Lock.WRITE)
                      : session.within(
                          LONGEST_SHARED_WAIT_MILLIS,
                          () -> shared.apply(writer, Lock.WRITE_IF_FREE)))
          .run();
    } catch (SQLException e) {
      if (session.isLost() || (waits && isLockTimeout(e))) {
        throw e;
      }
    } catch (RuntimeException e) {
      if (Transactions.isUnknown(e)) {
        shared.failAll(e);
      }
    }
  }

  private static boolean isLockTimeout(SQLException failure) {
    return !MySqlErrors.isDeadlock(failure)
        && MySqlErrors.explain(failure) instanceof RowgateException explained
        && explained.code() == ErrorCode.LOCK_TIMEOUT;
  }
}
