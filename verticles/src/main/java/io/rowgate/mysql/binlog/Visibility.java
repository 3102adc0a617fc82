package io.rowgate.mysql.binlog;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Waits until what is in the log can be read from the tables: a server logs a transaction before it
 * commits it. This takes no lock, so an open transaction never delays it.
 */
final class Visibility {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(15);
  private static final long POLL_MILLIS = 2;

  private final Binlog binlog;
  private final LogServer server;
  private Place visible = new Place(0, 0);

  Visibility(Binlog binlog) {
    this.binlog = binlog;
    server = binlog.server();
  }

  /** Waits for all that has been logged so far, and says where that ends. */
  Place awaitHead() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    Place head = server.head();
    synchronized (this) {
      if (visible.isBefore(head)) {
        if (server.isMariadb()) {
          awaitSnapshotPlace(head, deadline);
        } else if (committing() > 0) {
          outlastCommitting(head, deadline);
        }
        visible = head;
      }
    }
    return head;
  }

  /** MariaDB says how far its engines have committed. */
  private void awaitSnapshotPlace(Place head, long deadline)
      throws IOException, InterruptedException {
    for (int tries = 0; ; tries++) {
      Map<String, String> status =
          server.show("STATUS", "binlog_snapshot_file", "binlog_snapshot_position");
      Place committed =
          Place.of(
              status.getOrDefault("binlog_snapshot_file", "0"),
              Long.parseLong(status.getOrDefault("binlog_snapshot_position", "0")));
      if (!committed.isBefore(head)) {
        return;
      }
      pause(tries, deadline);
    }
  }

  /**
   * MySQL commits in the order of its log. So once as many transactions have been logged after the
   * head as are still committing, none before it is.
   */
  private void outlastCommitting(Place head, long deadline)
      throws IOException, InterruptedException {
    boolean ordered = server.query("SELECT @@binlog_order_commits").get(0).get(0).equals("1");
    try (LogStream stream = binlog.open(head)) {
      long later = 0;
      for (int tries = 0; ; tries++) {
        Place logged = server.head();
        while (ordered && stream.place().isBefore(logged)) {
          Transaction next = stream.next();
          later += next != null && next.hasBegun() ? 1 : 0;
          checkTime(deadline);
        }
        if (committing() <= later) {
          return;
        }
        pause(tries, deadline);
      }
    }
  }

  /**
   * A transaction owns its GTID, anonymous or not, from when it is logged until it has committed.
   */
  private long committing() throws IOException {
    String counter = "Ongoing_anonymous_transaction_count";
    long anonymous = Long.parseLong(server.show("STATUS", counter).getOrDefault(counter, "0"));
    String owners = server.query("SELECT @@global.gtid_owned").get(0).get(0);
    return anonymous + owners.chars().filter(c -> c == '#').count();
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
