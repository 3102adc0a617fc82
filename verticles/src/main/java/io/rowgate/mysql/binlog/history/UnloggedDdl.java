package io.rowgate.mysql.binlog.history;

import io.rowgate.mysql.binlog.protocol.BinlogOffset;
import io.rowgate.mysql.catalog.ServerActivity;
import io.rowgate.mysql.catalog.ServerActivity.Command;
import io.rowgate.mysql.catalog.TableStates.TableStatus;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables whose rows were replaced by DDL that is not in the log, as in a restore. The
 * sign is that the server has counted more DDL than it has logged. That also happens for DDL that
 * failed, is still running or is aimed elsewhere, so each table is then looked at. Its storage id
 * decides, where the user may see it; otherwise it is suspect unless its state rules the statement
 * out.
 */
final class UnloggedDdl {
  /** How long a statement gets to reach the log while others keep the server from settling. */
  private static final int TIMEOUT_SECONDS = 2;

  /** The served tables, as the server has them now. */
  interface ServedTables {
    Collection<String> names() throws SQLException;

    Map<String, TableStatus> states(Collection<String> names) throws SQLException;

    Map<String, String> storageIds() throws SQLException;

    ServerActivity activity() throws SQLException;
  }

  /**
   * @param commands the kinds of statement that the log lacks
   * @param suspects the tables that those may have given other rows
   */
  record UnloggedChange(Set<Command> commands, Set<String> suspects) {}

  private final ServedTables tables;
  private final DdlIndex index;
  private final AtomicInteger explainedAlters = new AtomicInteger();

  /** For each command, how many more were counted than logged, when all was accounted for. */
  private Map<Command, Long> excess;

  private ServerActivity accounted;
  private BinlogOffset accountedTo;
  private ServerActivity previous;
  private Map<String, String> ids;
  private long idsAsOf;
  private Set<String> discarded = Set.of();

  /** Nothing unaccounted for took effect before this second, unless it has been reported. */
  private long since;

  private @Nullable ServerActivity unaccountedSince;
  private @Nullable ServerActivity lookedAt;

  UnloggedDdl(ServedTables tables, DdlIndex index) throws SQLException {
    this.index = index;
    accountedTo = index.to();
    this.tables = tables;
    accounted = tables.activity();
    previous = accounted;
    excess = excess(accounted, Map.of());
    ids = tables.storageIds();
    idsAsOf = accounted.definitions();
    since = accounted.second();
  }

  /** The catalogue shows an unlogged change to a table's columns, which has had its reset. */
  void explainAlter() {
    explainedAlters.incrementAndGet();
  }

  /** Whether {@link #examine} has anything to do. If not, the probe is taken as accounted for. */
  boolean needsLog(ServerActivity now, Map<Command, Long> logged) {
    if (now.continues(accounted)
        && now.definitions() == accounted.definitions()
        && excess(now, logged).equals(excess)) {
      explainedAlters.set(0);
      accounted = now;
      previous = now;
      since = now.second();
      return false;
    }
    return true;
  }

  /**
   * @param logged the count of each command in the log, up to its end at a time after the probe
   */
  @Nullable UnloggedChange examine(ServerActivity now, boolean settled, Map<Command, Long> logged)
      throws SQLException {
    Map<Command, Long> present = excess(now, logged);
    boolean sameRun = now.continues(accounted);
    Set<Command> missing = sameRun ? beyondExcess(present) : EnumSet.noneOf(Command.class);
    long alters = present.getOrDefault(Command.ALTER, 0L) - excess.getOrDefault(Command.ALTER, 0L);
    if (alters <= explainedAlters.get()) {
      missing.remove(Command.ALTER);
    }
    // What was first counted by this probe may well be about to be logged.
    boolean premature = !missing.isEmpty() && beyondExcess(excess(previous, logged)).isEmpty();
    previous = now;
    if (!sameRun && now.server().equals(accounted.server())) {
      // What it did around its restart was never counted here.
      missing.add(Command.CREATE);
    }
    UnloggedChange finding = null;
    if (missing.isEmpty()) {
      unaccountedSince = null;
      if ((!settled && idsAsOf == now.definitions()) || !adoptIds(now)) {
        return null;
      }
    } else if ((settled || isOverdue(now)) && !premature) {
      finding = new UnloggedChange(missing, look(now, missing, settled));
      if (sameRun) {
        // The log may have DDL that began after the probe.
        excess.forEach((command, count) -> present.merge(command, count, Math::max));
      }
    } else if (sameRun) {
      return null;
    }
    if (settled || !sameRun) {
      explainedAlters.set(0);
      excess = present;
      accounted = now;
      accountedTo = index.to();
      since = now.second();
      unaccountedSince = null;
      lookedAt = null;
    }
    return finding;
  }

  private Set<Command> beyondExcess(Map<Command, Long> present) {
    Set<Command> commands = EnumSet.allOf(Command.class);
    commands.removeIf(
        command -> present.getOrDefault(command, 0L) <= excess.getOrDefault(command, 0L));
    return commands;
  }

  /** False if DDL has begun since the probe, which may be in the log and hide some that is not. */
  private boolean adoptIds(ServerActivity now) throws SQLException {
    Map<String, String> read = tables.storageIds();
    if (tables.activity().definitions() != now.definitions()) {
      return false;
    }
    ids = read;
    idsAsOf = now.definitions();
    return true;
  }

  /** While the server does not settle: once after a wait, and again on each sign of progress. */
  private boolean isOverdue(ServerActivity now) {
    if (unaccountedSince == null) {
      unaccountedSince = now;
    }
    return lookedAt == null
        ? now.second() - unaccountedSince.second() >= TIMEOUT_SECONDS
        : now.definitions() != lookedAt.definitions() || now.running() < lookedAt.running();
  }

  private Set<String> look(ServerActivity now, Set<Command> missing, boolean settled)
      throws SQLException {
    Set<String> suspects = new HashSet<>();
    if (now.mayHaveRedefined(accounted)) {
      Map<String, String> read = tables.storageIds();
      List<String> unidentified = new ArrayList<>();
      // MySQL counts a temporary table as any other, which must not reset one that was just logged.
      boolean onlyAdded = missing.equals(Set.of(Command.CREATE)) && !now.mayHaveReplaced(accounted);
      for (String name : tables.names()) {
        if (onlyAdded && index.isRedefined(name, accountedTo, index.to())) {
          continue;
        }
        String id = read.get(name);
        if (id == null || !ids.containsKey(name)) {
          unidentified.add(name);
        } else if (!id.equals(ids.get(name))) {
          suspects.add(name);
        }
      }
      // An imported tablespace leaves no trace, but the DISCARD before it changes the storage id.
      boolean mayImport = settled && missing.contains(Command.ALTER);
      if (mayImport) {
        Set<String> earlier = discarded;
        discarded = Set.copyOf(suspects);
        suspects.addAll(earlier);
      }
      boolean anyMayBeImported = mayImport && read.isEmpty() && !missing.contains(Command.CREATE);
      tables
          .states(unidentified)
          .forEach(
              (name, state) -> {
                if (anyMayBeImported || missing.stream().anyMatch(c -> fits(c, state))) {
                  suspects.add(name);
                }
              });
      ids = read;
    }
    idsAsOf = now.definitions();
    lookedAt = now;
    since = now.second();
    return suspects;
  }

  /** Whether a table could be in this state after the command. */
  private boolean fits(Command command, TableStatus state) {
    boolean refilled = state.rows() == 0 || state.written() >= since - 1;
    return switch (command) {
      case CREATE -> isNew(state);
      case TRUNCATE -> refilled;
      case ALTER -> state.partitioned() || isNew(state);
      case RENAME -> true;
    };
  }

  private boolean isNew(TableStatus state) {
    return state.created() >= since - 1;
  }

  private static Map<Command, Long> excess(ServerActivity counted, Map<Command, Long> logged) {
    Map<Command, Long> excess = new EnumMap<>(Command.class);
    for (Command command : Command.values()) {
      excess.put(command, counted.count(command) - logged.getOrDefault(command, 0L));
    }
    return excess;
  }
}
