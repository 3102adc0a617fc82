package io.rowgate.mysql.failover;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.RowgateException;
import io.rowgate.datasource.Attachment;
import io.rowgate.sql.session.ConnectionPool;
import io.rowgate.sql.session.Session;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Which server a datasource is on, and whether work may go to it. The {@link ServerTracker} writes;
 * workers, the feed and the cluster read, and may ask the tracker to look again.
 */
public final class ServerGate implements Attachment {
  /** For so long after a connection has shown the server's role unchanged, the others need not. */
  private static final long ROLE_LEASE_NANOS = MILLISECONDS.toNanos(50);

  /** What the server is to the datasource. */
  enum ServerRole {
    WRITABLE,
    /** It was writable until lately, so another may be taking its place. */
    DEMOTED,
    READ_ONLY
  }

  /** Reads what differs from server to server. */
  public interface ServerSetup {
    void on(Session session) throws SQLException;
  }

  /**
   * @param problem why there is no server, for the operator
   */
  record View(@Nullable ProvenServer server, ServerRole role, Set<String> peers, String problem) {}

  private final boolean wantsWrites;
  private final boolean listsHosts;
  private final long timeoutNanos;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private volatile View view = new View(null, ServerRole.READ_ONLY, Set.of(), "");
  private volatile Set<String> peerTokens = Set.of();
  private volatile boolean fenced;
  private volatile @Nullable String permitted;
  private volatile long roleSeenAt = System.nanoTime() - ROLE_LEASE_NANOS;
  private volatile long quickestProof = Long.MAX_VALUE / 4;
  private long surveyedAt = System.nanoTime();
  private boolean hurried;

  public ServerGate(boolean wantsWrites, boolean listsHosts, Duration timeout) {
    this.wantsWrites = wantsWrites;
    this.listsHosts = listsHosts;
    timeoutNanos = timeout.toNanos();
  }

  /** Null while there is none. */
  public @Nullable ProvenServer server() {
    return view.server;
  }

  /** The listener runs on any thread, after the server, its role or the permit has changed. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Whether there is a server, and the cluster's peers are on it too. */
  public boolean isOpen() {
    return isOpen(view);
  }

  /** Whether a row of {@link ProvenServer#proof} is as expected. If not, the tracker looks. */
  public boolean confirms(ProvenServer asked, boolean same, boolean writable) {
    View present = view;
    if (same && asked.equals(present.server) && writable == (present.role == ServerRole.WRITABLE)) {
      return true;
    }
    hurry();
    return false;
  }

  /** Waits a while for the tracker to have looked at where the hosts lead now; says if it has. */
  public boolean awaitSurvey() {
    long now = System.nanoTime();
    return awaitSurvey(now, now + timeoutNanos);
  }

  /** Pauses, but not once the datasource has come to another server than this. */
  public void awaitOtherServer(@Nullable ProvenServer known, long millis) {
    await(
        () -> view.server != null && !Objects.equals(view.server, known),
        System.nanoTime() + MILLISECONDS.toNanos(millis));
  }

  @Override
  public @Nullable ServerIdentity state() {
    View present = view;
    return present.server == null
        ? null
        : new ServerIdentity(
            present.server.token(), present.role == ServerRole.WRITABLE, present.peers);
  }

  @Override
  public void fence(Runnable changed) {
    fenced = true;
    announce();
    onChange(changed);
  }

  @Override
  public void compareWith(Set<String> tokens) {
    if (!tokens.equals(peerTokens)) {
      peerTokens = tokens;
      hurry();
    }
  }

  @Override
  public void permit(@Nullable String token) {
    if (!Objects.equals(token, permitted)) {
      permitted = token;
      announce();
    }
  }

  /**
   * For the connections of requests.
   *
   * @param arrival runs on each server, before the first request that it gets
   */
  public ConnectionPool.PoolGate forRequests(ServerSetup arrival) {
    return new ProvingGate(true, arrival);
  }

  /** For reading the schema, which need not wait for the cluster. */
  public ConnectionPool.PoolGate forControl() {
    return new ProvingGate(false, session -> {});
  }

  /** Whether cached rows cannot have been replaced on another server. */
  public boolean allowsCache() {
    View present = view;
    return isOpen(present) && present.role != ServerRole.DEMOTED;
  }

  /** The refusal that a write would get because of the server, or null. */
  public @Nullable RowgateException refusalOfWrites() {
    View present = view;
    if (!isOpen(present)) {
      return unavailable();
    }
    return wantsWrites
            && (present.role == ServerRole.DEMOTED
                || (listsHosts && present.role == ServerRole.READ_ONLY))
        ? demoted()
        : null;
  }

  static RowgateException demoted() {
    return ErrorCode.DB_UNAVAILABLE.because(
        "The database server has become read-only, and no other has taken its place yet");
  }

  View view() {
    return view;
  }

  Set<String> peerTokens() {
    return peerTokens;
  }

  void publish(View next) {
    if (!next.equals(view)) {
      view = next;
      announce();
    }
  }

  /** The view is right for where the hosts led at this {@link System#nanoTime}. */
  synchronized void surveyed(long nanos) {
    surveyedAt = nanos - surveyedAt > 0 ? nanos : surveyedAt;
    notifyAll();
  }

  /** The tracker's pause. Gives true if it was asked to look at once. */
  synchronized boolean awaitHurry(long millis) {
    boolean asked = await(() -> hurried, System.nanoTime() + MILLISECONDS.toNanos(millis));
    hurried = false;
    return asked;
  }

  private synchronized void hurry() {
    hurried = true;
    notifyAll();
  }

  private synchronized boolean awaitSurvey(long since, long deadline) {
    hurry();
    return await(() -> surveyedAt - since >= 0, deadline);
  }

  private boolean isOpen(View present) {
    return present.server != null && (!fenced || present.server.token().equals(permitted));
  }

  private void announce() {
    listeners.forEach(Runnable::run);
    synchronized (this) {
      notifyAll();
    }
  }

  private synchronized boolean await(BooleanSupplier condition, long deadline) {
    try {
      for (long left; !condition.getAsBoolean() && (left = deadline - System.nanoTime()) > 0; ) {
        NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    }
    return condition.getAsBoolean();
  }

  public RowgateException unavailable() {
    View present = view;
    return present.server == null
        ? ErrorCode.DB_UNAVAILABLE.because(
            "The database cannot be reached", new SQLException(present.problem))
        : isOpen(present)
            ? demoted()
            : ErrorCode.DB_UNAVAILABLE.because(
                "This node is not on the same database server as its cluster");
  }

  private final class ProvingGate implements ConnectionPool.PoolGate {
    private final boolean servesRequests;

    private final ServerSetup arrival;
    private volatile @Nullable ProvenServer arrivedAt;

    ProvingGate(boolean servesRequests, ServerSetup arrival) {
      this.arrival = arrival;
      this.servesRequests = servesRequests;
    }

    @Override
    public void awaitOpen(long deadline) {
      if (isUsable() && (view.role != ServerRole.DEMOTED || !servesRequests)) {
        return;
      }
      // A demoted server's rows are the latest only while the hosts lead to no writable one. And
      // where there is no server, one look says whether waiting is of any use.
      if (!awaitSurvey(System.nanoTime(), deadline)
          || !await(() -> isUsable() || view.server == null, deadline)
          || !isUsable()) {
        throw unavailable();
      }
    }

    @Override
    public Verdict check(Session session, boolean proven) throws SQLException {
      View present = view;
      long now = System.nanoTime();
      ProvenServer server = present.server;
      if (server == null || !isUsable()) {
        return Verdict.LATER;
      } else if (proven && now - roleSeenAt < ROLE_LEASE_NANOS + quickestProof) {
        return Verdict.USE;
      }
      boolean[] row =
          session.query(
              server.proof(),
              result ->
                  new boolean[] {result.next() && result.getBoolean(1), result.getBoolean(2)});
      if (confirms(server, row[0], row[1])) {
        // On a slow link, a lease from the asking would be over by the answer.
        quickestProof = Math.min(quickestProof, System.nanoTime() - now);
        roleSeenAt = now;
        if (!server.equals(arrivedAt)) {
          arrival.on(session);
          arrivedAt = server;
        }
        return Verdict.USE;
      }
      awaitSurvey(now, now + timeoutNanos);
      return row[0] ? Verdict.LATER : Verdict.DISCARD;
    }

    private boolean isUsable() {
      return servesRequests ? isOpen() : view.server != null;
    }
  }
}
