package io.rowgate.sql.session;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalDataSourceListener;
import io.agroal.api.cache.ConnectionCache;
import io.agroal.api.configuration.AgroalConnectionPoolConfiguration.ConnectionValidator;
import io.agroal.api.configuration.supplier.AgroalConnectionFactoryConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.pool.wrapper.ConnectionWrapper;
import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.RowgateException;
import io.rowgate.metrics.NanoClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A bounded Agroal pool that lends {@link Session}s. Connections are opened when first needed. */
public class ConnectionPool implements AutoCloseable {
  /** A connection that has been idle for longer is checked before it is lent. */
  private static final Duration IDLE_VALIDATION = Duration.ofMillis(500);

  private static final int VALIDATION_SECONDS = 1;

  /** Decides when connections may be lent, and which. */
  public interface PoolGate {
    enum Verdict {
      USE,
      LATER,
      DISCARD
    }

    /**
     * @param deadline by the pool's clock
     * @throws RowgateException if no connection may be lent by then
     */
    default void awaitOpen(long deadline) {}

    /**
     * @param proven whether this session has been lent before
     */
    Verdict check(Session session, boolean proven) throws SQLException;
  }

  private final PoolGate gate;
  private final NanoClock clock;
  private volatile AgroalDataSource agroal;
  private final Dialect dialect;
  private final int size;
  private final Duration acquireTimeout;
  private final ReadAllowance.PoolAllowance allowances;
  private final Map<Connection, Session> sessions = new ConcurrentHashMap<>();
  private final AtomicInteger open = new AtomicInteger();
  private final AtomicInteger lent = new AtomicInteger();
  private final LongAdder replaced = new LongAdder();
  private final LongAdder unopened = new LongAdder();

  /**
   * @param connections sets the driver, its URL and its properties
   */
  public ConnectionPool(
      Dialect dialect,
      int size,
      Duration acquireTimeout,
      UnaryOperator<AgroalConnectionFactoryConfigurationSupplier> connections)
      throws SQLException {
    this(
        dialect,
        size,
        acquireTimeout,
        connections,
        (session, proven) -> PoolGate.Verdict.USE,
        NanoClock.SYSTEM);
  }

  public ConnectionPool(
      Dialect dialect,
      int size,
      Duration acquireTimeout,
      UnaryOperator<AgroalConnectionFactoryConfigurationSupplier> connections,
      PoolGate gate,
      NanoClock clock)
      throws SQLException {
    this.clock = clock;
    this.gate = gate;
    this.dialect = dialect;
    this.size = size;
    this.acquireTimeout = acquireTimeout;
    allowances =
        ReadAllowance.PoolAllowance.of(size, Runtime.getRuntime().maxMemory(), acquireTimeout);
    agroal = open(connections);
  }

  /**
   * Opens its connections in another way from now on. The present ones are cut, also in the middle
   * of their work, since a server that is being left may never answer.
   */
  public void reopen(
      UnaryOperator<AgroalConnectionFactoryConfigurationSupplier> connections, Executor mayBlock)
      throws SQLException {
    AgroalDataSource earlier = agroal;
    agroal = open(connections);
    List<Session> abandoned = List.copyOf(sessions.values());
    abandoned.forEach(Session::abandon);
    mayBlock.execute(
        () -> {
          abandoned.forEach(Session::abort);
          earlier.close();
        });
  }

  private AgroalDataSource open(
      UnaryOperator<AgroalConnectionFactoryConfigurationSupplier> connections) throws SQLException {
    return AgroalDataSource.from(
        new AgroalDataSourceConfigurationSupplier()
            .connectionPoolConfiguration(
                pool ->
                    pool.maxSize(size)
                        // Its cache by thread would keep a closed pool as long as the thread lives.
                        .connectionCache(ConnectionCache.none())
                        .acquisitionTimeout(acquireTimeout)
                        .establishmentRetryAttempts(0)
                        .idleValidationTimeout(IDLE_VALIDATION)
                        .connectionValidator(
                            ConnectionValidator.defaultValidatorWithTimeout(VALIDATION_SECONDS))
                        .exceptionSorter(dialect::losesConnection)
                        .connectionFactoryConfiguration(connections)),
        new AgroalDataSourceListener() {
          @Override
          public void onConnectionCreation(Connection connection) {
            open.incrementAndGet();
          }

          @Override
          public void onConnectionCreationFailure(SQLException failure) {
            unopened.increment();
          }

          @Override
          public void onConnectionDestroy(Connection connection) {
            sessions.remove(connection);
            open.decrementAndGet();
            replaced.increment();
          }
        });
  }

  /**
   * Lends a session for the time of {@code use}.
   *
   * @throws RowgateException {@code db_timeout} or {@code db_unavailable} if there is none to be
   *     had
   */
  public <T> T with(Session.Use<Session, T> use) throws SQLException {
    long deadline = clock.nanos() + acquireTimeout.toNanos();
    do {
      gate.awaitOpen(deadline);
      AgroalDataSource source = agroal;
      try (ConnectionWrapper pooled = acquire(source)) {
        if (pooled == null) {
          continue;
        }
        Connection connection = pooled.getHandler().rawConnection();
        Session session =
            sessions.computeIfAbsent(
                connection, raw -> new Session(raw, dialect, new ReadAllowance(allowances), clock));
        lent.incrementAndGet();
        try {
          if (admits(session) && source == agroal) {
            return use.with(session);
          }
        } finally {
          lent.decrementAndGet();
          session.renewAllowance();
          if (session.isLost()) {
            pooled.getHandler().setFlushOnly();
          }
        }
      }
    } while (clock.nanos() - deadline < 0);
    throw ErrorCode.DB_UNAVAILABLE.because("No connection led to the datasource's server");
  }

  private boolean admits(Session session) throws SQLException {
    try {
      PoolGate.Verdict verdict = gate.check(session, session.proven);
      session.proven |= verdict == PoolGate.Verdict.USE;
      if (verdict == PoolGate.Verdict.DISCARD) {
        session.abandon();
      }
      return verdict == PoolGate.Verdict.USE;
    } catch (SQLException e) {
      if (!session.isLost()) {
        throw e;
      }
      return false;
    }
  }

  /** Stops the statements that have outrun their {@linkplain Session#within time limit}. */
  public void cancelOverdue(Executor mayBlock) {
    for (Session session : sessions.values()) {
      if (session.timeLimit().claimCancellation()) {
        mayBlock.execute(session.timeLimit()::cancel);
      }
    }
  }

  /** For a client that borrows by itself. */
  public DataSource dataSource() {
    return agroal;
  }

  public int size() {
    return size;
  }

  public int openConnections() {
    return open.get();
  }

  /** How many connections have been closed as broken. */
  public long replacedConnections() {
    return replaced.sum();
  }

  /** How many attempts to open a connection have failed. */
  public long failedConnections() {
    return unopened.sum();
  }

  @Override
  public void close() {
    agroal.close();
  }

  /** Null if the pool has been reopened meanwhile. */
  private @Nullable ConnectionWrapper acquire(AgroalDataSource source) {
    try {
      return (ConnectionWrapper) source.getConnection();
    } catch (SQLException | RuntimeException e) {
      if (source != agroal) {
        return null;
      }
      if (lent.get() >= size) {
        throw ErrorCode.DB_TIMEOUT.because(
            "All " + size + " connections stayed busy for " + acquireTimeout.toMillis() + " ms");
      }
      throw ErrorCode.DB_UNAVAILABLE.because("The database cannot be reached", e);
    }
  }
}
