package io.rowgate.mysql.failover;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.rowgate.codecs.Text;
import io.rowgate.config.ConfigException;
import io.rowgate.config.DatasourceConfig;
import io.rowgate.config.Endpoint;
import io.rowgate.mysql.connection.MySqlSettings;
import io.rowgate.mysql.dialect.MySqlErrors;
import io.rowgate.mysql.failover.ServerGate.ServerRole;
import io.rowgate.mysql.failover.ServerGate.View;
import io.rowgate.mysql.failover.ServerProbe.Health;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which server a datasource is on, and tells its {@link ServerGate}. One connection, the
 * anchor, holds that server's token and asks for its role. New connections show where the hosts
 * lead. One thread runs it, and leaves whatever may hang to others.
 */
public final class ServerTracker implements Runnable, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServerTracker.class);
  private static final long POLL_MILLIS = 250;
  private static final long LEAST_PAUSE_MILLIS = 10;
  private static final long ANSWER_MILLIS = 500;
  private static final long START_MILLIS = 20_000;
  private static final long SURVEY_NANOS = SECONDS.toNanos(1);

  /** After this long, a server that has turned read-only is taken to be so on purpose. */
  private static final long SWITCHOVER_NANOS = SECONDS.toNanos(15);

  /** So many new connections in a row reach another server before the address has moved. */
  private static final int MOST_MISDIRECTED = 3;

  /** The same, for an address that has been seen to deal connections among several servers. */
  private static final int MOST_MISDIRECTED_IF_BALANCED = 64;

  /** Points the pools at a server, before any work is let through to it. */
  public interface Pools {
    void moveTo(ProvenServer server, Executor mayBlock) throws SQLException;
  }

  private final String name;
  private final MySqlSettings settings;
  private final boolean wantsWrites;
  private final ServerGate gate;
  private final ExecutorService threads;
  private final HostSurvey survey;
  private Pools pools = (server, mayBlock) -> {};
  private volatile @Nullable ServerProbe anchor;
  private @Nullable Future<Health> poll;
  private @Nullable MySqlServer last;
  private int silentPolls;
  private int misdirected;
  private boolean balanced;
  private boolean expectsWritable;
  private @Nullable Long readOnlySince;
  private long heardReadOnlyAt;
  private long surveyDue = System.nanoTime();

  public ServerTracker(MySqlSettings settings, DatasourceConfig config, ServerGate gate) {
    this.settings = settings;
    this.gate = gate;
    name = config.name();
    wantsWrites = !config.readOnly();
    threads =
        Executors.newCachedThreadPool(new DefaultThreadFactory("rowgate-probe-" + name, true));
    survey = new HostSurvey(settings, threads);
  }

  /**
   * Finds the first server. This blocks.
   *
   * @throws ConfigException if there is none
   */
  public ProvenServer start() {
    try {
      survey(START_MILLIS);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
    ProvenServer server = gate.server();
    if (server == null) {
      close();
      throw new ConfigException(gate.view().problem());
    }
    return server;
  }

  public void setPools(Pools pools) {
    this.pools = pools;
  }

  @Override
  public void run() {
    try {
      while (!threads.isShutdown()) {
        // Each request hurries it, and a server that is down must not be stormed.
        Thread.sleep(gate.server() == null ? 5 * LEAST_PAUSE_MILLIS : LEAST_PAUSE_MILLIS);
        boolean hurried = gate.awaitHurry(misdirected > 0 && !isSearching() ? 0 : POLL_MILLIS);
        pollAnchor();
        if (hurried || isSearching() || misdirected > 0 || System.nanoTime() - surveyDue >= 0) {
          survey(ANSWER_MILLIS);
        }
      }
    } catch (InterruptedException | RejectedExecutionException closed) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    threads.shutdown();
    survey.close();
    ServerProbe held = anchor;
    if (held != null) {
      // A goodbye would wait behind a question that hangs.
      if (silentPolls == 0) {
        held.close();
      } else {
        held.abort();
      }
    }
  }

  private void pollAnchor() throws InterruptedException {
    ServerProbe held = anchor;
    ProvenServer server = gate.server();
    if (held == null || server == null) {
      return;
    }
    if (poll == null) {
      List<String> tokens = peerTokens();
      tokens.add(server.token());
      poll = threads.submit(() -> held.health(tokens));
    }
    try {
      Health health = poll.get(ANSWER_MILLIS, MILLISECONDS);
      poll = null;
      silentPolls = 0;
      if (health.tokens().contains(server.token())) {
        adopt(server, health);
      } else {
        leave("the connection to " + server.endpoint() + " now leads to another server");
      }
    } catch (TimeoutException slow) {
      silentPolls++;
    } catch (ExecutionException e) {
      leave(MySqlErrors.explainLogin(settings.at(server.endpoint()), e));
    }
  }

  /** Whether any host may be better than the present one. */
  private boolean isSearching() {
    View view = gate.view();
    return !gate.isOpen()
        || view.role() == ServerRole.DEMOTED
        || (view.role() == ServerRole.READ_ONLY && needsWritable())
        || isSilent();
  }

  private boolean isSilent() {
    return silentPolls > 1;
  }

  private boolean needsWritable() {
    return wantsWrites && (expectsWritable || settings.hosts().size() > 1);
  }

  private void survey(long millis) throws InterruptedException {
    long began = System.nanoTime();
    surveyDue = began + SURVEY_NANOS;
    ProvenServer present = gate.server();
    boolean settled = present != null && !isSearching() && misdirected < misdirectedLimit() - 1;
    List<Endpoint> hosts =
        present != null && settled ? List.of(present.endpoint()) : settings.hosts();
    HostSurvey.Round round = survey.run(hosts, present, peerTokens(), millis);
    try {
      if (!round.candidates().isEmpty()) {
        choose(round.candidates(), present);
      } else if (present == null) {
        leave(
            round.failures().isEmpty()
                ? "cannot connect to " + settings.address() + ": it does not answer"
                : String.join("; ", round.failures().values()));
      }
      // With no answer, a demoted server may have been replaced, and a new one may yet answer.
      if (!round.candidates().isEmpty()
          || (present == null && round.failures().size() == hosts.size())) {
        // Answers to earlier rounds say nothing of the time since.
        long age =
            round.candidates().stream()
                .mapToLong(each -> began - each.health().askedAt())
                .min()
                .orElse(0);
        gate.surveyed(began - Math.max(0, age));
      }
    } finally {
      for (Candidate candidate : round.candidates()) {
        if (!candidate.probe().equals(anchor)) {
          threads.execute(candidate.probe()::close);
        }
      }
    }
  }

  private void choose(List<Candidate> found, @Nullable ProvenServer present)
      throws InterruptedException {
    Candidate own =
        found.stream()
            .filter(Candidate::current)
            .max(Comparator.comparingLong(each -> each.health().askedAt()))
            .orElse(null);
    balanced |= own != null && misdirected > 0;
    misdirected = own != null || present == null ? 0 : misdirected + 1;
    if (own != null && present != null) {
      adopt(present, own.health());
    }
    Candidate best = Candidate.best(found, settings.hosts(), last == null ? "" : last.identity());
    View view = gate.view();
    boolean writable = view.role() == ServerRole.WRITABLE;
    boolean moved = misdirected >= misdirectedLimit();
    boolean better =
        best.health().writable() == writable
            ? !gate.isOpen() && best.health().tokens().size() > view.peers().size()
            : !writable;
    if (best.current()
        || !(view.server() == null || better || moved || (isSilent() && own == null))) {
      return;
    }
    String objection = objectionTo(best, found);
    if (objection == null) {
      moveTo(best);
    } else if (view.server() == null || (moved && writable)) {
      leave(objection);
    }
  }

  private int misdirectedLimit() {
    return balanced ? MOST_MISDIRECTED_IF_BALANCED : MOST_MISDIRECTED;
  }

  private @Nullable String objectionTo(Candidate best, List<Candidate> found) {
    String subject = "the server at " + best.host() + " ";
    if (best.health().defect() != null) {
      return subject + best.health().defect();
    } else if (last != null && last.isMariaDb() != best.server().isMariaDb()) {
      return subject + "is version " + best.server().version() + ", which takes a restart";
    }
    boolean known = last != null && last.identity().equals(best.server().identity());
    if (!best.health().writable() && !known) {
      // It may be a replica that has yet to apply what was acknowledged.
      roleOf(false);
      if (needsWritable()) {
        return settings.hosts().size() > 1
            ? "none of mysql.hosts that answer is writable; to use one anyway, set read_only"
            : subject + "has taken the address, but is still read-only";
      }
    }
    for (Candidate rival : found) {
      if (best.health().tokens().isEmpty() && !known && best.hasDivergedFrom(rival)) {
        return "%s and %s are both writable, and each has transactions that the other lacks; make one read-only"
            .formatted(best.host(), rival.host());
      }
    }
    return null;
  }

  private void moveTo(Candidate next) throws InterruptedException {
    boolean first = last == null;
    ProvenServer left = gate.server();
    if (left != null) {
      leave("it is moving from " + left.endpoint() + " to the server now at " + next.host());
    }
    try {
      String token = threads.submit(() -> next.probe().mark(settings.database())).get(3, SECONDS);
      ProvenServer server = new ProvenServer(next.host(), next.server(), token);
      pools.moveTo(server, threads);
      anchor = next.probe();
      last = next.server();
      if (!first) {
        LOG.info("Datasource {} is on the server {}", name, describe(server));
      }
      adopt(server, next.health());
    } catch (ExecutionException | TimeoutException | SQLException e) {
      threads.execute(next.probe()::abort);
      leave(MySqlErrors.explainLogin(settings.at(next.host()), e));
    }
  }

  private void adopt(ProvenServer server, Health health) {
    if (health.defect() != null) {
      leave("the server at " + server.endpoint() + " " + health.defect());
      return;
    }
    View before = gate.view();
    if (!health.writable()) {
      heardReadOnlyAt = System.nanoTime();
    } else if (before.server() != null
        && before.role() != ServerRole.WRITABLE
        && health.askedAt() - heardReadOnlyAt < 0) {
      // This answer may be from before the server turned read-only.
      return;
    }
    ServerRole role = roleOf(health.writable());
    if (before.server() != null && role != before.role()) {
      LOG.info(
          "Datasource {}: the server {} {}",
          name,
          describe(server),
          switch (role) {
            case WRITABLE -> "is writable";
            case DEMOTED -> "has become read-only; looking for one to take its place";
            case READ_ONLY -> "stays read-only";
          });
    }
    // A proof stays true after the peer has let go of its lock.
    Set<String> peers = new HashSet<>(before.peers());
    peers.addAll(health.tokens());
    peers.retainAll(gate.peerTokens());
    gate.publish(new View(server, role, peers, ""));
  }

  private ServerRole roleOf(boolean writable) {
    long now = System.nanoTime();
    if (writable) {
      expectsWritable = true;
      readOnlySince = null;
      return ServerRole.WRITABLE;
    }
    readOnlySince = Objects.requireNonNullElse(readOnlySince, now);
    expectsWritable &= now - readOnlySince < SWITCHOVER_NANOS;
    return expectsWritable ? ServerRole.DEMOTED : ServerRole.READ_ONLY;
  }

  private void leave(String problem) {
    if (last != null && !threads.isShutdown() && !problem.equals(gate.view().problem())) {
      LOG.warn("Datasource {} has no server: {}", name, Text.oneLine(problem, 600));
    }
    gate.publish(new View(null, ServerRole.READ_ONLY, Set.of(), problem));
    ServerProbe held = anchor;
    if (held != null) {
      threads.execute(poll == null ? held::close : held::abort);
    }
    anchor = null;
    poll = null;
    silentPolls = 0;
    misdirected = 0;
  }

  private List<String> peerTokens() {
    List<String> tokens = new ArrayList<>(gate.peerTokens());
    tokens.removeIf(token -> !ServerTokens.isOf(settings.database(), token));
    return tokens;
  }

  private static String describe(ProvenServer server) {
    return Text.oneLine(server.description().identity(), 300) + " at " + server.endpoint();
  }
}
