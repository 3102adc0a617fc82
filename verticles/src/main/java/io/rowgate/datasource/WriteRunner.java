package io.rowgate.datasource;

import io.rowgate.cache.Invalidation;
import io.rowgate.cache.Invalidator;
import io.rowgate.codecs.Reply;
import io.rowgate.plan.Plan;
import io.rowgate.schema.Schema;
import io.rowgate.sql.session.SchemaChanged;
import io.rowgate.sql.session.Session;
import io.rowgate.sql.write.Committer;
import io.rowgate.sql.write.Committer.Patience;
import io.rowgate.sql.write.OwnChange;
import io.rowgate.sql.write.PendingWrite;
import io.rowgate.sql.write.Repeats;
import io.rowgate.sql.write.Transactions;
import io.rowgate.sql.write.WriteEffects;
import io.vertx.core.Future;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Commits one group of writes, and has the cache and the feed follow whatever came of it. */
final class WriteRunner {
  /** Without a feed, nothing would report an unconfirmed write that lands after its eviction. */
  private static final Duration LATE_WRITE = Duration.ofMinutes(1);

  private final Datasource datasource;
  private final List<PendingWrite> writes;
  private final Patience patience;
  private final Invalidation stale = new Invalidation();
  private Future<?> evicted = Future.succeededFuture();

  WriteRunner(Datasource datasource, List<PendingWrite> writes, Patience patience) {
    this.datasource = datasource;
    this.writes = writes;
    this.patience = patience;
  }

  /** What all its runs may have changed. */
  Invalidation stale() {
    return stale;
  }

  /** Completes when this node's cache can no longer show what they replaced. */
  Future<?> evicted() {
    return evicted;
  }

  /**
   * Commits those that are still unsettled. It evicts and reports while it holds the session, which
   * on a serial database fixes the order.
   */
  void run(Session session) throws SQLException {
    Committer committer = datasource.backend().committer();
    committer.catchUp(session);
    Schema schema = datasource.schema();
    List<PendingWrite> open = new ArrayList<>(writes.size());
    for (PendingWrite write : writes) {
      if (!write.isSettled() && !fits(write.plan(), schema)) {
        write.fail(new SchemaChanged(null));
      } else if (!write.isSettled()) {
        open.add(write);
      }
    }
    WriteEffects effects =
        new WriteEffects(
            schema,
            datasource.listeners()::isCachedAnywhere,
            datasource.invalidator()::awaitsFeed,
            datasource.listeners().capturesChanges());
    Repeats repeats = new Repeats(session, effects);
    try {
      List<PendingWrite> firsts = repeats.answer(open);
      if (!firsts.isEmpty()) {
        committer.commit(new Transactions(session, effects), firsts, patience);
      }
    } finally {
      repeats.recheck(open);
      evict(open, effects);
      report(effects.changes(), committer, session);
    }
    if (!stale.isEmpty()) {
      // Another writer may have had the lock just before these.
      // If none had, this is the proof that opens the written tables to the cache again.
      committer.catchUp(session);
    }
  }

  /** On top of another writer's commit that is not yet reported, these rows make no true state. */
  private void report(List<OwnChange> changes, Committer committer, Session session) {
    List<OwnChange> all = changes;
    if (!changes.isEmpty() && committer.isBehind(session)) {
      all = new ArrayList<>(changes);
      all.add(new OwnChange.Unknown(datasource.schema().tableNames(), "outside_write"));
    }
    datasource.listeners().report(all);
  }

  private void evict(List<PendingWrite> tried, WriteEffects effects) {
    Invalidator cache = datasource.invalidator();
    stale.rows().addAll(effects.touchedRows());
    stale.tables().addAll(effects.touchedTables());
    boolean hearsOfAll = !datasource.cache().freshness().isAssumed();
    // The feed will say which of their rows changed, so the cache need only wait for it.
    (hearsOfAll ? stale.unnamed() : stale.tables()).addAll(effects.reachedTables());
    if (hearsOfAll) {
      GivenIdentities identities =
          new GivenIdentities(stale, datasource.listeners()::isCachedAnywhere);
      for (PendingWrite write : tried) {
        Reply reply = write.reply();
        if (reply != null) {
          identities.note(write.plan(), reply);
        }
      }
    } else if (tried.stream().anyMatch(write -> Transactions.isUnknown(write.failure()))) {
      Set<String> tables = new HashSet<>(stale.tables());
      stale.rows().forEach(row -> tables.add(row.table().name()));
      tables.forEach(table -> cache.suspend(table, LATE_WRITE));
    }
    evicted = cache.evict(stale);
  }

  private static boolean fits(Plan plan, Schema schema) {
    for (Plan.RowWrite write : plan.writes()) {
      if (schema.table(write.table().name()) != write.table()) {
        return false;
      }
    }
    return true;
  }
}
