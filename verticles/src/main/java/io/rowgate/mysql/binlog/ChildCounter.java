package io.rowgate.mysql.binlog;

import io.rowgate.codecs.RowgateException;
import io.rowgate.codecs.Text;
import io.rowgate.datasource.Datasource;
import io.rowgate.datasource.TimeBudget;
import io.rowgate.plan.KeyClasses;
import io.rowgate.schema.Column;
import io.rowgate.schema.Equality;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects.ForeignKey;
import io.rowgate.schema.Table;
import io.rowgate.sql.session.SchemaChanged;
import io.rowgate.sql.session.Session;
import io.rowgate.sql.session.Sql;
import io.rowgate.sql.session.TimeLimit;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fills the tallies that {@link ChildCounts} lacks, each from one read of a foreign key's index, on
 * a thread of its own. Over time it keeps the database busy for a twentieth of it at most.
 */
final class ChildCounter implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(ChildCounter.class);
  private static final int READ_MILLIS = 5000;

  private static final long RETRY_MILLIS = 2000;

  private final Datasource datasource;
  private final LogTailer reader;
  private final ChildCounts counts;
  private final Set<ForeignKey> tooLarge = new HashSet<>();

  /** It has a burst, so that a start and a migration need not wait. */
  private final TimeBudget budget = new TimeBudget(20, Duration.ofSeconds(6));

  ChildCounter(Datasource datasource, LogTailer reader, ChildCounts counts) {
    this.datasource = datasource;
    this.reader = reader;
    this.counts = counts;
  }

  @Override
  public void run() {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        counts.awaitGaps();
        if (!countAll()) {
          Thread.sleep(RETRY_MILLIS);
          counts.noteGaps();
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  /** False if some must be tried again. */
  private boolean countAll() throws InterruptedException {
    Schema schema = datasource.schema();
    tooLarge.retainAll(schema.foreignKeys());
    boolean counted = true;
    for (ForeignKey key : schema.foreignKeys()) {
      ChildTally tally = tallyFor(key, schema);
      if (tally != null && counts.begin(tally)) {
        long began = System.nanoTime();
        try {
          count(tally);
        } catch (IOException e) {
          counts.abandon(tally);
          return false;
        } catch (SQLException | RowgateException | SchemaChanged e) {
          LOG.debug("Datasource {}: cannot count {}", datasource.name(), key, e);
          counts.abandon(tally);
          counted = false;
        }
        budget.spendSince(began);
        TimeUnit.NANOSECONDS.sleep(budget.nanosUntilAllowed(System.nanoTime()));
      }
    }
    return counted;
  }

  /** Null if a tally of this key is of no use, or could not be kept true. */
  private @Nullable ChildTally tallyFor(ForeignKey key, Schema schema) {
    Table child = schema.table(key.child());
    Table parent = schema.table(key.parent());
    boolean isDecoded =
        datasource.config().exposes(key.child())
            || !schema.sideEffects().cascadingFrom(key.child()).isEmpty();
    if (child == null
        || parent == null
        || !key.cascades()
        || !isDecoded
        || tooLarge.contains(key)) {
      return null;
    }
    List<Column> columns = new ArrayList<>();
    List<Equality> equalities = new ArrayList<>();
    for (int i = 0; i < key.childColumns().size(); i++) {
      Column column = child.column(key.childColumns().get(i));
      Column referred = parent.column(key.parentColumns().get(i));
      if (column == null || referred == null) {
        return null;
      }
      columns.add(column);
      equalities.add(column.detail().equalityWith(referred.detail()));
    }
    return equalities.contains(Equality.UNKNOWN)
        ? null
        : new ChildTally(key, child, new KeyClasses(columns, equalities));
  }

  private void count(ChildTally tally) throws IOException, InterruptedException, SQLException {
    LogTailer.LogHistory history = reader.history();
    // What the reader passed before it had the tally must be there for the read to find.
    history.schemas().barrier().awaitHead();
    ChildTally read;
    try {
      read =
          datasource
              .backend()
              .readPool()
              .with(session -> session.within(READ_MILLIS, () -> read(session, tally)))
              .orElse(null);
    } catch (TimeLimit.Exceeded e) {
      read = null;
    }
    if (read == null) {
      LOG.info(
          "Datasource {}: {} is too large to know which rows of {} have no children in it",
          datasource.name(),
          Text.quote(tally.key.child()),
          Text.quote(tally.key.parent()));
      tooLarge.add(tally.key);
      counts.abandon(tally);
    } else {
      counts.complete(tally, read, history.binlog().server().head());
    }
  }

  /** Empty if there is no room for it. */
  private Optional<ChildTally> read(Session session, ChildTally begun) throws SQLException {
    ChildTally tally = new ChildTally(begun.key, begun.child, begun.classes);
    List<Column> columns = tally.classes.columns();
    BitSet cells = new BitSet();
    columns.forEach(column -> cells.set(column.index()));
    Sql sql = session.sql(tally.child).add("SELECT ").selected(cells).add(",COUNT(*) FROM ");
    sql.tableName();
    for (int i = 0; i < columns.size(); i++) {
      sql.add(i == 0 ? " GROUP BY " : ",").column(columns.get(i));
      if (tally.classes.equalities().get(i) != Equality.IDENTICAL) {
        sql.add(",CAST(").column(columns.get(i)).add(" AS BINARY)");
      }
    }
    int most = counts.room() / (tally.classes.isExact() ? 1 : 2);
    int groups =
        session.query(
            sql.add(" LIMIT ").value(most + 1L),
            session.dialect().streamingFetchSize(),
            result -> {
              int found = 0;
              for (; result.next(); found++) {
                tally.add(
                    session.readRow(result, tally.child, cells),
                    columns,
                    result.getInt(columns.size() + 1));
                session.renewAllowance();
              }
              return found;
            });
    return groups > most ? Optional.empty() : Optional.of(tally);
  }
}
