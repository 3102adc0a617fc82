package io.rowgate.e2e.faults;

import io.rowgate.e2e.kit.Engine;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What can go wrong under the workload. Each ends with its cause removed. */
enum Fault {
  KILL_NODE(false, Saboteur::killNode),
  PAUSE_NODE(false, Saboteur::pauseNode),
  LOCK_WAIT(false, Saboteur::holdLocks),
  CANNOT_WRITE(false, Saboteur::forbidWrites),
  DEAF_SUBSCRIBERS(false, Saboteur::neverRead),
  DDL(false, Saboteur::alterTables),
  RESTART_DATABASE(true, Saboteur::restartDatabase),
  FREEZE_CONNECTIONS(true, Saboteur::freezeConnections),
  FREEZE_FEED(true, Saboteur::freezeFeed),
  LAGGING_FEED(true, Saboteur::lagFeed),
  CUT_CONNECTIONS(true, Saboteur::cutConnections),
  CUT_COMMITS(true, Saboteur::cutCommits),
  LATE_REPLIES(true, Saboteur::delayReplies),
  SLOW_COMMITS(true, Saboteur::slowCommits),
  ROTATE_LOG(true, Saboteur::rotateLog),
  PURGE_LOG(true, Saboteur::purgeLog);

  static final int SLOW_COMMIT_MS = 250;

  private final boolean needsServer;

  @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
  private final Consumer<Saboteur> action;

  Fault(boolean needsServer, Consumer<Saboteur> action) {
    this.needsServer = needsServer;
    this.action = action;
  }

  static List<Fault> possibleOn(Engine engine) {
    return Stream.of(values()).filter(f -> engine != Engine.SQLITE || !f.needsServer).toList();
  }

  void inflict(Saboteur saboteur) {
    action.accept(saboteur);
  }
}
