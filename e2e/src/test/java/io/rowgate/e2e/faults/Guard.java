package io.rowgate.e2e.faults;

import io.rowgate.e2e.faults.Findings.Kind;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Scratch;
import io.rowgate.e2e.kit.Setup;
import io.rowgate.e2e.kit.Unchecked;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Shows that the suite can fail: each guard is cut out of a scratch copy of the jar. */
enum Guard {
  FILL_GUARD(
      "cache/FillGuard.java",
      "ticket > stamps.get(stripe(rowHash))",
      "true",
      Fault.LATE_REPLIES,
      Kind.STALE_READ),
  LOCKING_FILL(
      "datasource/LookupRunner.java",
      "values, Lock.FILL)",
      "values, Lock.NONE)",
      Fault.SLOW_COMMITS,
      Kind.STALE_READ),
  FRESHNESS_BOUND(
      "cache/Freshness.java",
      "nanos - provenNanos < boundNanos",
      "true",
      Fault.FREEZE_FEED,
      Kind.STALE_READ),
  PEER_INVALIDATION(
      "cluster/Coherence.java",
      "listener.drop(drop.rows(), confirm);",
      "confirm.run();",
      Fault.LAGGING_FEED,
      Kind.STALE_READ),
  WATERMARK(
      "cache/Invalidator.java", "doubted.isEmpty()", "true", Fault.LAGGING_FEED, Kind.STALE_READ),
  REQUEST_MEMORY(
      "rows/Reservation.java",
      "bytes <= FREE_BYTES",
      "true",
      Fault.WIDE_REQUESTS,
      Kind.WRONG_ANSWER),
  KEY_RECORD(
      "sql/write/IdempotencyRecords.java",
      "throw taken();",
      "return;",
      Fault.KILL_NODE,
      Kind.REPEATED_WRITE),
  RESUME_ORDINAL(
      "feed/log/EventIds.java",
      "Long.parseLong(fields.group(5))",
      "0",
      Fault.ROTATE_LOG,
      Kind.REPEATED_CHANGE),
  CONNECTION_PROOF(
      "mysql/failover/ServerGate.java",
      "confirms(server, row[0], row[1])",
      "true",
      Fault.SPLIT_ADDRESS,
      Kind.STALE_READ),
  DEMOTED_READ(
      "mysql/failover/ServerGate.java",
      "(view.role != ServerRole.DEMOTED || !servesRequests)",
      "true",
      Fault.SWITCHOVER_WITH_LOSS,
      Kind.STALE_READ),
  DEMOTED_WRITE(
      "mysql/MySqlBackend.java",
      "new DemotionGuard(new MySqlCommitter(), gate)",
      "new MySqlCommitter()",
      Fault.SWITCHOVER,
      Kind.WRONG_ANSWER),
  PEER_FENCE(
      "mysql/failover/ServerGate.java",
      "(!fenced || present.server.token().equals(permitted))",
      "true",
      Fault.SWITCHOVER,
      Kind.STALE_READ),
  GTID_RESUME(
      "feed/stream/OffsetSearch.java",
      "offset.token() == null",
      "true",
      Fault.FAILOVER,
      Kind.NEEDLESS_RESET),
  GTID_ROW(
      "mysql/binlog/reader/GtidSearch.java",
      "before, probe.ordinal,",
      "before, 0,",
      Fault.SWITCHOVER,
      Kind.REPEATED_CHANGE),
  GTID_LOSS(
      "mysql/binlog/BinlogSource.java",
      "throw new HistoryLostException(\"This server's log has no place for that id\");",
      "return new StreamOffset(history.reader().position(), 0, null);",
      Fault.FAILOVER_WITH_LOSS,
      Kind.MISSED_CHANGE),
  KEY_SPELLING(
      "mysql/binlog/ChildTally.java", "all == alike", "true", Fault.ROTATE_LOG, Kind.WRONG_EVENT),
  RESTORE_RESET(
      "mysql/binlog/history/RestoreWatcher.java",
      "resets.accept(due.resets());",
      "",
      Fault.RESTORE,
      Kind.WRONG_MIRROR),
  BASELINE_ALIGNMENT(
      "live/Run.java",
      "baseline.align(upkeep, logged, interests.get(0).cells());",
      "",
      Fault.LATE_REPLIES,
      Kind.WRONG_RESULT),
  WAIT_BEFORE_RUN(
      "live/VisibleCommits.java",
      "source.awaitVisible();",
      "if (source == null) { source.awaitVisible(); }",
      Fault.SLOW_COMMITS,
      Kind.STALE_RESULT),
  FILE_IN_PLACE(
      "sqlite/FileGate.java",
      "state == OpenFile.FileState.IN_PLACE",
      "true",
      Fault.REPLACE_FILE,
      Kind.LOST_WRITE);

  private static final int MOST_SEEDS = 20;

  private final String file;
  private final String text;
  private final String replacement;
  private final Fault fault;
  private final Kind symptom;

  Guard(String file, String text, String replacement, Fault fault, Kind symptom) {
    this.file = file;
    this.text = text;
    this.replacement = replacement;
    this.fault = fault;
    this.symptom = symptom;
  }

  /** Whether some seed shows the symptom that this guard is there to prevent. */
  boolean removalIsCaught() {
    List<Engine> servers = Engine.servers();
    var shape =
        new Rig.Shape(
            fault == Fault.REPLACE_FILE ? Engine.SQLITE : servers.get(servers.size() - 1),
            this == PEER_INVALIDATION || this == PEER_FENCE || this == KEY_RECORD ? 2 : 1);
    Findings findings = new Findings();
    System.out.println("Without " + this + ":");
    Path jar = Unchecked.get(this::jarWithout);
    try (Campaign campaign = new Campaign(shape, jar, false, findings)) {
      for (int seed = 1; seed <= MOST_SEEDS && !findings.has(symptom); seed++) {
        campaign.run(new Scenario(seed, shape, List.of(fault)));
      }
    }
    System.out.println(this + (findings.has(symptom) ? " is caught\n" : " IS NOT CAUGHT\n"));
    return findings.has(symptom);
  }

  /** Its source file without it. */
  String patchedSource() {
    Path path = Scratch.project().resolve("verticles/src/main/java/io/rowgate").resolve(file);
    String source = Unchecked.get(() -> Files.readString(path));
    if (!source.contains(text) || source.indexOf(text) != source.lastIndexOf(text)) {
      throw new IllegalStateException(file + " no longer has exactly one '" + text + "'");
    }
    return source.replace(text, replacement);
  }

  private Path jarWithout() throws IOException {
    Path folder = Scratch.folder("guard");
    Path source = folder.resolve(Path.of(file).getFileName());
    Path jar = Files.copy(Setup.jar(), folder.resolve("rowgate.jar"));
    Files.writeString(source, patchedSource());
    String[] arguments = {"-proc:none", "-d", folder.toString(), source.toString()};
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) {
      throw new IllegalStateException(file + " does not compile without " + this);
    }
    try (FileSystem inside = FileSystems.newFileSystem(jar);
        Stream<Path> compiled = Files.walk(folder.resolve("io"))) {
      for (Path each : compiled.filter(Files::isRegularFile).toList()) {
        Files.write(inside.getPath(folder.relativize(each).toString()), Files.readAllBytes(each));
      }
    }
    return jar;
  }
}
