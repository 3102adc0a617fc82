package io.rowgate.mysql.binlog;

import io.rowgate.codecs.Text;
import io.rowgate.config.FeedConfig;
import io.rowgate.datasource.Datasource;
import io.rowgate.feed.source.ChangeSink;
import io.rowgate.feed.source.HistoryLostException;
import io.rowgate.feed.source.LogPosition;
import io.rowgate.feed.source.ResetReason;
import io.rowgate.mysql.MySqlEngine;
import io.rowgate.mysql.binlog.BinlogChecks.Effect;
import io.rowgate.mysql.binlog.BinlogChecks.Problem;
import io.rowgate.mysql.binlog.ddl.TableNames;
import io.rowgate.mysql.binlog.decode.Charsets;
import io.rowgate.mysql.binlog.history.Binlog;
import io.rowgate.mysql.binlog.history.FileStamps;
import io.rowgate.mysql.binlog.history.GtidBaseline;
import io.rowgate.mysql.binlog.history.SchemaHistory;
import io.rowgate.mysql.binlog.history.SeekIndex;
import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.mysql.binlog.protocol.LogServer;
import io.rowgate.mysql.binlog.reader.GtidSearch;
import io.rowgate.mysql.binlog.reader.LogReader;
import io.rowgate.mysql.failover.ProvenServer;
import io.rowgate.mysql.failover.ServerGate;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one reader at the end of the log, whatever becomes of the server. After a fault it resumes
 * where it was. When the log no longer continues from there, as on another server, it begins a new
 * history at the end, in which each subscriber must find its place. One thread runs it, and others
 * only read its volatile fields.
 */
final class LogTailer implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(LogTailer.class);
  private static final long FIRST_PAUSE_MILLIS = 25;
  private static final long LONGEST_PAUSE_MILLIS = 1000;
  private static final long OFF_PAUSE_MILLIS = 2000;
  private static final long HISTORY_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** One unbroken stretch of a server's log. */
  record LogHistory(Binlog binlog, SchemaHistory schemas, LogReader reader, GtidSearch search) {}

  private final Datasource datasource;
  private final ServerGate gate;
  private final FreshnessProof proof;
  private final ChildCounts children = new ChildCounts();
  private final ChangeSink sink;
  private final long serverId;
  private final FileStamps stamps = new FileStamps();
  private @Nullable LogPosition start;
  private @Nullable LogPosition unreadableAt;
  private @Nullable Class<?> reportedFault;
  private volatile LogServer server;
  private volatile @Nullable LogHistory history;
  private volatile @Nullable String whyOff;
  private volatile boolean beganComplete;

  /**
   * @param start where the first history begins; null for the end of the log
   */
  LogTailer(
      Datasource datasource,
      ServerGate gate,
      FreshnessProof proof,
      ChangeSink feed,
      @Nullable LogPosition start) {
    this.datasource = datasource;
    this.gate = gate;
    server = serverOf(datasource, gate);
    this.proof = proof;
    this.start = start;
    sink = new EvictingSink(datasource.invalidator(), proof, children, feed);
    long configured = datasource.config().feed().serverId();
    serverId = configured == 0 ? LogServer.randomServerId() : configured;
  }

  ChildCounts children() {
    return children;
  }

  /** That of the latest history. */
  LogServer server() {
    return server;
  }

  /** Lets go of a server that the datasource has left. Any thread may call this. */
  void leaveOldServer() {
    LogServer reading = server;
    if (!reading.isCurrent()) {
      proof.disconnected();
      reading.disconnect();
      dropConnection();
    }
  }

  @Nullable String whyOff() {
    return whyOff;
  }

  boolean beganComplete() {
    return beganComplete;
  }

  /** Waits a moment for one, since subscribers hear of a new history just before it is whole. */
  synchronized LogHistory history() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + HISTORY_WAIT_NANOS;
    for (long left; history == null && (left = deadline - System.nanoTime()) > 0; ) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    LogHistory present = history;
    if (present == null) {
      throw new IOException("The change feed is not connected");
    }
    return present;
  }

  /** Makes the reader connect again, or stop if its thread is interrupted. */
  void dropConnection() {
    LogHistory present = history;
    if (present != null) {
      present.reader.close();
    }
  }

  /** Checks the server and, if it can give a feed, begins a history. */
  void begin() throws IOException, InterruptedException {
    server.close();
    server = serverOf(datasource, gate);
    List<Problem> problems = BinlogChecks.run(server, datasource.schema());
    beganComplete = problems.stream().allMatch(p -> p.effect() == Effect.RESETS);
    List<Problem> fatal = problems.stream().filter(p -> p.effect() == Effect.NO_FEED).toList();
    if (!fatal.isEmpty()) {
      turnOff(BinlogChecks.describe(fatal));
      return;
    }
    boolean foldsCase = BinlogChecks.ofSettings(server).foldsCase();
    TableNames names = new TableNames(server.database(), foldsCase, datasource::schema);
    Binlog binlog = new Binlog(server, names, new Charsets(server::query), stamps, new SeekIndex());
    GtidBaseline.mark(binlog);
    SchemaHistory schemas = new SchemaHistory(binlog, datasource);
    LogReader reader = new LogReader(binlog, schemas, datasource.config(), sink, serverId);
    try {
      enter(reader, schemas.reading().before());
    } catch (IOException | RuntimeException e) {
      reader.close();
      throw e;
    }
    adopt(
        new LogHistory(
            binlog, schemas, reader, new GtidSearch(binlog, schemas, datasource.config())));
    whyOff = null;
    connected(reader);
    problems.stream()
        .filter(problem -> problem.effect() == Effect.RESETS)
        .forEach(p -> LOG.warn("Datasource {}: expect resets, since {}", datasource.name(), p));
  }

  @Override
  public void run() {
    long pause = 0;
    try {
      while (!Thread.currentThread().isInterrupted()) {
        LogPosition before = position();
        ProvenServer tried = gate.server();
        attempt();
        pause = Objects.equals(tried, gate.server()) ? pause : 0;
        boolean progressed = !Objects.equals(before, position());
        pause = progressed ? FIRST_PAUSE_MILLIS : Math.max(FIRST_PAUSE_MILLIS, 2 * pause);
        pause = Math.min(pause, LONGEST_PAUSE_MILLIS);
        gate.awaitOtherServer(tried, whyOff == null ? pause : OFF_PAUSE_MILLIS);
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    } finally {
      proof.disconnected();
      server.disconnect();
      dropConnection();
    }
  }

  private synchronized void adopt(LogHistory begun) {
    history = begun;
    notifyAll();
  }

  /** Reads until something goes wrong. */
  private void attempt() throws InterruptedException {
    try {
      LogHistory present = history;
      if (present == null) {
        begin();
        present = history;
      } else if (!proof.isConnected()) {
        ProvenServer next = gate.server();
        if (next == null) {
          throw new IOException("The datasource has lost its server");
        }
        present.reader.resume(next);
        connected(present.reader);
      }
      if (present != null) {
        follow(present);
      }
    } catch (HistoryLostException e) {
      loseHistory(e);
    } catch (IOException | RuntimeException | LinkageError e) {
      fail(e);
    } catch (Error e) {
      // It may have struck anywhere, so what is half read or half written cannot be resumed.
      proof.disconnected();
      if (history != null) {
        loseHistory(e);
      }
      throw e;
    }
  }

  private void follow(LogHistory present) throws IOException, InterruptedException {
    while (!Thread.currentThread().isInterrupted()) {
      present.reader.step();
      Set<String> changed = present.schemas.takeUnlogged();
      if (!changed.isEmpty()) {
        sink.reset(changed, ResetReason.SCHEMA_CHANGE);
        sink.commit(present.reader.position());
      }
    }
  }

  private void enter(LogReader reader, BinlogOffset head) throws IOException {
    try {
      reader.startAt(
          start != null ? start : new LogPosition(head.file(), head.offset(), FileStamps.ANY, 0));
      start = null;
    } catch (HistoryLostException e) {
      if (start == null) {
        throw new IOException(e.getMessage(), e);
      }
      LOG.warn("Datasource {}: feed.start is not used: {}", datasource.name(), e.getMessage());
      start = null;
      enter(reader, head);
    }
  }

  private void connected(LogReader reader) {
    BinlogOffset place = BinlogOffset.of(reader.position());
    // A server that crashed may have committed more than it logged.
    datasource.invalidator().flushAll("feed");
    children.forgetAll();
    children.noteGaps();
    proof.connected(place);
    reportedFault = null;
    LOG.info(
        "Datasource {}: the change feed is connected at {}, as replica {}",
        datasource.name(),
        server.describe(place),
        serverId);
  }

  private void fail(Throwable fault) {
    proof.disconnected();
    dropConnection();
    if (Binlog.isUnreadable(fault) && history != null) {
      // Once may be the connection; twice at one place is the log.
      if (Objects.equals(position(), unreadableAt)) {
        loseHistory(fault);
        return;
      }
      unreadableAt = position();
    }
    // An outage may end as another kind of fault, such as a refused login.
    if (fault.getClass() != reportedFault && !Thread.currentThread().isInterrupted()) {
      reportedFault = fault.getClass();
      LOG.warn(
          "Datasource {}: the change feed is disconnected, and will keep trying: {}",
          datasource.name(),
          Text.oneLine(Objects.requireNonNullElse(fault.getMessage(), fault.toString()), 400),
          fault instanceof IOException ? null : fault);
    }
  }

  private void loseHistory(Throwable cause) {
    LogHistory lost = Objects.requireNonNull(history);
    history = null;
    unreadableAt = null;
    lost.reader.close();
    lost.schemas.end();
    boolean moved = hasMoved();
    if (!moved) {
      stamps.retire(lost.reader.position().history());
    }
    LOG.warn(
        "Datasource {}: the change feed starts afresh and resets {}: {}",
        datasource.name(),
        moved ? "the subscribers that it cannot place by GTID" : "its subscribers",
        moved ? "it is on another server" : cause.getMessage());
  }

  private boolean hasMoved() {
    ProvenServer before = server.pinned();
    ProvenServer now = gate.server();
    return before != null
        && now != null
        && !before.description().identity().equals(now.description().identity());
  }

  private static LogServer serverOf(Datasource datasource, ServerGate gate) {
    return new LogServer(
        MySqlEngine.settingsOf(datasource.config()), datasource.config().feed(), gate);
  }

  private void turnOff(String reason) {
    if (!reason.equals(whyOff)
        && (datasource.config().feed().mode() == FeedConfig.Mode.AUTO || reportedFault != null)) {
      boolean costsCache = datasource.cacheConfig().enabled() && !datasource.config().soleWriter();
      LOG.warn(
          "Datasource {}: the change feed {} off, since {}",
          datasource.name(),
          costsCache ? "and the cache are" : "is",
          reason);
    }
    whyOff = reason;
  }

  private @Nullable LogPosition position() {
    LogHistory present = history;
    return present == null ? null : present.reader.position();
  }
}
