package io.rowgate.mysql.binlog;

import io.rowgate.datasource.Datasource;
import io.rowgate.mysql.binlog.BinlogChecks.Effect;
import io.rowgate.mysql.binlog.BinlogChecks.Problem;
import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.mysql.binlog.protocol.LogServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the server from outside the replica connection, on its own thread: where the log ends,
 * whether it is still the log being read, and whether the settings still put every change in it.
 */
final class LogWatcher implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(LogWatcher.class);
  private static final long SETTINGS_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final double NOTABLE_LAG_SECONDS = 5;

  private final Datasource datasource;
  private final LogTailer reader;
  private final FreshnessProof proof;

  private final long periodMillis;
  private List<Problem> knownProblems = List.of();
  private long settingsDueNanos = System.nanoTime();
  private @Nullable String resets;
  private boolean behind;

  LogWatcher(Datasource datasource, LogTailer reader, FreshnessProof proof) {
    this.datasource = datasource;
    this.reader = reader;
    this.proof = proof;
    periodMillis = Math.max(5, Math.min(250, datasource.cacheConfig().maxStalenessMs() / 4));
  }

  @Override
  public void run() {
    try {
      while (!Thread.currentThread().isInterrupted()) {
        long now = System.nanoTime();
        tryProbe(now, true);
        long due = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(periodMillis);
        while (proof.awaitHurry(now, due)) {
          tryProbe(System.nanoTime(), false);
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void tryProbe(long now, boolean routine) {
    try {
      probe(now, routine);
    } catch (IOException | RuntimeException e) {
      // The proof runs out by itself, and the reader reports a server that is gone.
      LOG.debug("Datasource {}: no answer about the binary log", datasource.name(), e);
    }
  }

  private void probe(long now, boolean routine) throws IOException {
    BinlogOffset evicted = proof.evicted();
    if (evicted == null) {
      settingsDueNanos = now;
      return;
    }
    reader.leaveOldServer();
    reportLag();
    LogServer server = reader.server();
    if (routine && !server.isConfirmed()) {
      return;
    }
    if (routine && now - settingsDueNanos >= 0) {
      checkSettings(now);
    }
    BinlogOffset head = server.head();
    if (head.isBefore(evicted) || (routine && mayHaveBeenReset(head))) {
      // The server tells a waiting replica nothing when its log is reset.
      proof.disconnected();
      reader.dropConnection();
    } else {
      proof.probed(now, head, routine);
    }
  }

  /** A first file that is reset can grow back to its old size between two probes. */
  private boolean mayHaveBeenReset(BinlogOffset head) throws IOException {
    String earlier = resets;
    resets = head.file() == 1 ? reader.server().show("STATUS", "Com_reset").get("Com_reset") : null;
    return earlier != null && resets != null && !earlier.equals(resets);
  }

  private void checkSettings(long now) throws IOException {
    reader.server().readGtidSettings();
    BinlogChecks checks = BinlogChecks.ofSettings(reader.server());
    // Otherwise START REPLICA would make the log incomplete, which no probe may miss.
    settingsDueNanos = checks.logsReplicatedChanges() ? now + SETTINGS_NANOS : now;
    List<Problem> found =
        checks.problems().stream().filter(problem -> problem.effect() != Effect.RESETS).toList();
    if (found.equals(knownProblems)) {
      return;
    }
    datasource.invalidator().flushAll("feed");
    proof.setLogIsComplete(
        found.isEmpty(), found.stream().noneMatch(problem -> problem.effect() == Effect.NO_FEED));
    knownProblems = found;
    if (found.isEmpty()) {
      LOG.info("Datasource {}: the binary log is complete again", datasource.name());
    } else {
      LOG.warn(
          "Datasource {}: the binary log cannot prove the cache fresh, since {}",
          datasource.name(),
          BinlogChecks.describe(found));
    }
  }

  private void reportLag() {
    double lag = proof.lagSeconds();
    if (!behind && lag >= NOTABLE_LAG_SECONDS) {
      behind = true;
      LOG.warn("Datasource {}: the change feed is {} s behind", datasource.name(), (long) lag);
    } else if (behind && lag < 1) {
      behind = false;
      LOG.info("Datasource {}: the change feed has caught up", datasource.name());
    }
  }
}
