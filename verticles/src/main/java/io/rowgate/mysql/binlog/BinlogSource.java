package io.rowgate.mysql.binlog;

import io.rowgate.codecs.Text;
import io.rowgate.config.ConfigException;
import io.rowgate.config.FeedConfig;
import io.rowgate.datasource.Datasource;
import io.rowgate.datasource.Restarts;
import io.rowgate.feed.source.ChangeSink;
import io.rowgate.feed.source.ChangeSource;
import io.rowgate.feed.source.HistoryLostException;
import io.rowgate.feed.source.LogPosition;
import io.rowgate.feed.source.Outage;
import io.rowgate.feed.source.ResumeToken;
import io.rowgate.feed.source.StreamOffset;
import io.rowgate.mysql.MySqlBackend;
import io.rowgate.mysql.binlog.history.Binlog;
import io.rowgate.mysql.binlog.history.FileStamps;
import io.rowgate.mysql.binlog.history.GtidState;
import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.mysql.binlog.protocol.LogServer;
import io.rowgate.mysql.binlog.reader.LogReader;
import io.rowgate.mysql.failover.ServerGate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The changes of a MySQL or MariaDB datasource, from its binary log. It runs threads of its own: a
 * {@link LogTailer} and a {@link LogWatcher}, which between them also keep the cache true, and a
 * {@link ChildCounter}.
 */
public final class BinlogSource implements ChangeSource {
  private static final Logger LOG = LoggerFactory.getLogger(BinlogSource.class);
  private static final String SWITCHED_OFF = "feed.enabled is false (to mend it: make it \"auto\")";
  private static final Pattern PLAIN_POSITION = Pattern.compile("(.+)\\.(\\d{1,10}):(\\d{1,12})");

  private final Datasource datasource;
  private final FeedConfig config;
  private final ServerGate gate;
  private final FreshnessProof proof;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile @Nullable LogTailer tailer;

  public BinlogSource(Datasource datasource) {
    this.datasource = datasource;
    config = datasource.config().feed();
    gate = MySqlBackend.of(datasource).gate();
    proof = new FreshnessProof(datasource.cache().freshness());
  }

  @Override
  public void start(ChangeSink sink) {
    if (config.mode() == FeedConfig.Mode.OFF) {
      if (datasource.cacheConfig().enabled() && !datasource.config().soleWriter()) {
        LOG.warn("Datasource {}: the cache is off, since {}", datasource.name(), SWITCHED_OFF);
      }
      return;
    }
    LogTailer reader = new LogTailer(datasource, gate, proof, sink, configuredStart());
    String problem;
    try {
      reader.begin();
      problem = reader.whyOff();
    } catch (IOException e) {
      problem = String.valueOf(e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    if (problem != null && config.mode() == FeedConfig.Mode.REQUIRED) {
      reader.server().close();
      throw new ConfigException("feed.enabled is true, but " + problem);
    }
    tailer = reader;
    datasource.cache().freshness().watermark().hurriedBy(proof::hurry);
    gate.onChange(reader::leaveOldServer);
    run("reader", reader);
    run("watcher", new LogWatcher(datasource, reader, proof));
    run("counter", new ChildCounter(datasource, reader, reader.children()));
  }

  @Override
  public @Nullable String whyOff() {
    LogTailer reader = tailer;
    if (config.mode() == FeedConfig.Mode.OFF) {
      return SWITCHED_OFF;
    }
    return reader == null ? null : reader.whyOff();
  }

  @Override
  public boolean guardsCache() {
    LogTailer reader = tailer;
    return datasource.config().soleWriter() || (reader != null && reader.beganComplete());
  }

  @Override
  public boolean isComplete() {
    return proof.isLogComplete();
  }

  @Override
  public void hurry() {
    proof.hurry();
  }

  @Override
  public boolean isConnected() {
    return proof.isConnected();
  }

  @Override
  public @Nullable Outage outage() {
    return gate.isOpen()
        ? proof.outage(Outage.boundNanos(datasource.cacheConfig()))
        : Outage.DATABASE_DOWN;
  }

  @Override
  public double lagSeconds() {
    return tailer == null || whyOff() != null ? 0 : proof.lagSeconds();
  }

  @Override
  public void awaitVisible() throws IOException, InterruptedException {
    history().schemas().barrier().awaitHead();
  }

  @Override
  public @Nullable LogPosition parseStart(String text) {
    Matcher plain = PLAIN_POSITION.matcher(text);
    if (!plain.matches()) {
      return null;
    }
    LogTailer reader = tailer;
    String baseName = reader == null ? "" : reader.server().baseName();
    boolean ours = baseName.isEmpty() || baseName.equals(plain.group(1));
    return new LogPosition(
        Long.parseLong(plain.group(2)),
        Long.parseLong(plain.group(3)),
        ours ? FileStamps.ANY : FileStamps.NONE,
        0);
  }

  @Override
  public @Nullable ResumeToken parseToken(String text) {
    return GtidState.parse(text);
  }

  @Override
  public StreamOffset translate(StreamOffset offset)
      throws HistoryLostException, IOException, InterruptedException {
    LogTailer.LogHistory history = history();
    ResumeToken token = Objects.requireNonNull(offset.token());
    GtidState last = token instanceof GtidState.AtRow row ? row.state() : (GtidState) token;
    if (last.serverId() == history.binlog().server().serverId()) {
      return offset;
    }
    StreamOffset found = history.search().find(last, token);
    if (found == null) {
      // It may be from a node that has followed a failover sooner.
      if (!gate.awaitSurvey() || !gate.isOpen() || !history.binlog().server().isCurrent()) {
        throw new IOException("The datasource is moving to another server");
      }
      throw new HistoryLostException("This server's log has no place for that id");
    }
    return found;
  }

  @Override
  public @Nullable LogPosition head() throws IOException, InterruptedException {
    return history().reader().gtids() == null ? null : logEnd();
  }

  @Override
  public LogPosition logEnd() throws IOException, InterruptedException {
    BinlogOffset head = history().binlog().server().head();
    return new LogPosition(head.file(), head.offset(), FileStamps.ANY, 0);
  }

  @Override
  public void replay(LogPosition from, ChangeSink sink)
      throws HistoryLostException, IOException, InterruptedException {
    LogTailer.LogHistory history = history();
    long serverId = LogServer.randomServerId();
    try (LogReader reader =
        new LogReader(history.binlog(), history.schemas(), datasource.config(), sink, serverId)) {
      reader.startAt(from);
      while (sink.isOpen()) {
        reader.step();
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (IOException e) {
      if (Binlog.isUnreadable(e)) {
        throw new HistoryLostException("The server cannot read on in its binary log");
      } else if (sink.isOpen()) {
        throw e;
      }
    }
  }

  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
    LogTailer reader = tailer;
    if (reader != null) {
      reader.server().close();
      reader.dropConnection();
    }
  }

  private LogTailer.LogHistory history() throws IOException, InterruptedException {
    LogTailer reader = tailer;
    if (reader == null) {
      throw new IOException("The change feed has not started");
    }
    return reader.history();
  }

  private @Nullable LogPosition configuredStart() {
    String text = config.start();
    LogPosition start = text == null ? null : parseStart(text);
    if (text != null && start == null) {
      throw new ConfigException(
          "feed.start must be like mysql-bin.000003:4590, not " + Text.quote(text));
    }
    return start;
  }

  private void run(String role, Runnable work) {
    threads.add(Restarts.startThread("rowgate-binlog-" + role + "-" + datasource.name(), work));
  }
}
