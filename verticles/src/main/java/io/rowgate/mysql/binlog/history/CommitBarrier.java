package io.rowgate.mysql.binlog.history;

import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.mysql.binlog.protocol.Gtid;
import io.rowgate.mysql.binlog.protocol.LogServer;
import io.rowgate.mysql.failover.GtidSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * Waits until what is in the log can be read from the tables: a server logs a transaction before it
 * commits it. This takes no lock, so an open transaction never delays it.
 */
public final class CommitBarrier {
  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(15);
  private static final long POLL_MILLIS = 2;

  /** A commit is over within these; only then is the log read to see whether it is one. */
  private static final int TRIES_BEFORE_LOOKING = 4;

  /** Past the longest {@code binlog_group_commit_sync_delay}. */
  private static final long LONGEST_COMMIT_NANOS = TimeUnit.MILLISECONDS.toNanos(1200);

  private static final String COMMITS = "Binlog_commits";
  private static final String SNAPSHOT_FILE = "Binlog_snapshot_file";
  private static final String SNAPSHOT_OFFSET = "Binlog_snapshot_position";
  private static final String ACK_WAITS = "Rpl_semi_sync_master_wait_sessions";

  private final Binlog binlog;
  private final LogServer server;
  private BinlogOffset visible = new BinlogOffset(0, 0);

  CommitBarrier(Binlog binlog) {
    this.binlog = binlog;
    server = binlog.server();
  }

  /** Waits for all that has been logged so far, and says where that ends. */
  public BinlogOffset awaitHead() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TIMEOUT_NANOS;
    BinlogOffset head = server.head();
    synchronized (this) {
      if (visible.isBefore(head)) {
        if (server.isMariadb()) {
          awaitSnapshotPlace(head, deadline);
        } else {
          outlastOwners(head);
          if (anonymousOwners() > 0) {
            outlastAnonymous(head, System.nanoTime() + TIMEOUT_NANOS);
          }
        }
        visible = head;
      }
    }
    return head;
  }

  /**
   * MariaDB says how far its engines have committed. But the checkpoint event after a rotation sets
   * that place too, even past a commit that is under way, which then sets it back for good. At most
   * one group is under way once the head has been given, so any later commit settles it.
   */
  private void awaitSnapshotPlace(BinlogOffset head, long deadline)
      throws IOException, InterruptedException {
    Map<String, String> first = commitStatus();
    Map<String, String> status = first;
    BinlogOffset pending = null;
    for (int tries = 0; Objects.equals(status.get(COMMITS), first.get(COMMITS)); tries++) {
      BinlogOffset place =
          BinlogOffset.of(
              status.getOrDefault(SNAPSHOT_FILE, "0"),
              Long.parseLong(status.getOrDefault(SNAPSHOT_OFFSET, "0")));
      if (!waitsForReplica(status)) {
        if (!place.isBefore(head)) {
          return;
        } else if (tries >= TRIES_BEFORE_LOOKING && !place.equals(pending)) {
          if (!hasTransaction(place, head, deadline)) {
            return;
          }
          pending = place;
        }
      }
      pause(tries, deadline);
      status = commitStatus();
    }
  }

  private Map<String, String> commitStatus() throws IOException {
    return server.show("STATUS", COMMITS, SNAPSHOT_FILE, SNAPSHOT_OFFSET, ACK_WAITS);
  }

  /** Whether semi-synchronous replication holds back a commit on MariaDB. */
  private boolean waitsForReplica(Map<String, String> status) throws IOException {
    return !status.getOrDefault(ACK_WAITS, "0").equals("0")
        && server.show("VARIABLES", "rpl_semi_sync_master_wait_point").containsValue("AFTER_SYNC");
  }

  private boolean hasTransaction(BinlogOffset from, BinlogOffset to, long deadline)
      throws IOException {
    try (LogStream stream = binlog.open(from)) {
      while (stream.place().isBefore(to)) {
        LoggedTransaction next = stream.next();
        if (next != null && next.hasBegun()) {
          return true;
        }
        checkTime(deadline);
      }
      return false;
    }
  }

  /**
   * A transaction owns its GTID until it has committed: a client's from when it is logged, but a
   * replica's from its beginning. So an owner that stays counts only if its id is in the log.
   */
  private void outlastOwners(BinlogOffset head) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + TIMEOUT_NANOS;
    List<Gtid> waited = new ArrayList<>();
    server
        .gtids("gtid_owned")
        .sources()
        .forEach(
            (source, intervals) ->
                intervals.forEach(
                    each ->
                        LongStream.rangeClosed(each.first(), each.last())
                            .forEach(number -> waited.add(new Gtid(source, number, 0, false)))));
    for (int tries = 0; !waited.isEmpty(); tries++) {
      pause(tries, deadline);
      retainIn(server.gtids("gtid_owned"), waited);
      if (tries == TRIES_BEFORE_LOOKING && !waited.isEmpty()) {
        GtidState logged = binlog.gtidsAt(head);
        deadline = System.nanoTime() + TIMEOUT_NANOS;
        if (logged != null) {
          retainIn(logged.set(), waited);
        }
      }
    }
  }

  private static void retainIn(GtidSet set, List<Gtid> gtids) {
    gtids.removeIf(gtid -> !set.contains(gtid.source(), gtid.number()));
  }

  /**
   * MySQL commits in the order of its log. So once as many transactions have been logged after the
   * head as are still committing, none before it is.
   */
  private void outlastAnonymous(BinlogOffset head, long deadline)
      throws IOException, InterruptedException {
    long began = System.nanoTime();
    boolean ordered = server.query("SELECT @@binlog_order_commits").get(0).get(0).equals("1");
    try (LogStream stream = binlog.open(head)) {
      long later = 0;
      for (int tries = 0; ; tries++) {
        BinlogOffset logged = server.head();
        while (ordered && stream.place().isBefore(logged)) {
          LoggedTransaction next = stream.next();
          later += next != null && next.hasBegun() ? 1 : 0;
          checkTime(deadline);
        }
        if (anonymousOwners() <= later
            || (System.nanoTime() - began > LONGEST_COMMIT_NANOS && isOnlyApplying())) {
          return;
        }
        pause(tries, deadline);
      }
    }
  }

  private long anonymousOwners() throws IOException {
    String counter = "Ongoing_anonymous_transaction_count";
    return Long.parseLong(server.show("STATUS", counter).getOrDefault(counter, "0"));
  }

  /**
   * Without GTIDs, nothing tells a replica's open transaction from a logged one. But once the log
   * is synced, only semi-synchronous replication holds a commit back.
   */
  private boolean isOnlyApplying() throws IOException {
    return !server.query("SHOW REPLICA STATUS").isEmpty()
        && server.show("STATUS", "Rpl_semi_sync_source_wait_sessions", ACK_WAITS).values().stream()
            .allMatch("0"::equals);
  }

  private static void pause(int tries, long deadline) throws IOException, InterruptedException {
    checkTime(deadline);
    Thread.sleep(POLL_MILLIS << Math.min(tries, 5));
  }

  private static void checkTime(long deadline) throws IOException {
    if (System.nanoTime() - deadline > 0) {
      throw new IOException("The server has logged a transaction that it is slow to commit");
    }
  }
}
