package io.rowgate.feed;

import io.rowgate.codecs.JsonOut;
import io.rowgate.codecs.RowgateException;
import io.rowgate.feed.Audience.Group;
import io.rowgate.feed.ChangeLog.Place;
import io.rowgate.feed.Cursor.Owed;
import io.rowgate.feed.Cursor.Stop;
import java.util.Collection;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One open stream, confined to its event loop. It is looking for its place, sending a snapshot, or
 * following a log; there it is queued for a write, waiting for one to drain, or parked.
 *
 * <p>It has one write under way at most, and holds no events: what it is owed stays in the log.
 */
public final class Subscriber {
  private static final Logger LOG = LoggerFactory.getLogger(Subscriber.class);

  private static final int KEEP_ALIVE_SECONDS = 5;
  private static final int STALL_SECONDS = 30;
  private static final int STALL_SECONDS_HOLDING_PAGE = 1;
  private static final long RESET_SPACING = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int AWAIT_SOURCE_MILLIS = 200;
  private static final int SNAPSHOT_TRIES = 4;
  private static final int SNAPSHOT_RETRY_MILLIS = 300;

  private final Streams streams;
  private final Feed feed;
  private final Wire wire;
  private final Cursor cursor = new Cursor();
  private Selection selection;
  private @Nullable Dispatcher dispatcher;
  private @Nullable Group group;
  private @Nullable Snapshot snapshot;
  private @Nullable Search search;
  private int gaps;
  private long quietUntil = System.nanoTime();
  private boolean greeted;
  private boolean queued;
  private boolean parked;
  private boolean resetTimerSet;

  Subscriber(Streams streams, Feed feed, Subscription subscription, Outlet outlet) {
    this.streams = streams;
    this.feed = feed;
    selection = new Selection(subscription, feed.tables());
    wire = new Wire(streams, outlet, this);
  }

  /** Ends the stream. Its client may come back with the last id that it got. */
  public void end() {
    close(true);
  }

  void abort() {
    close(false);
  }

  void start(@Nullable String lastId) {
    Place tail = feed.live().tail();
    if (tail == null) {
      after(AWAIT_SOURCE_MILLIS, () -> start(lastId));
      return;
    }
    gaps = tail.gaps();
    Mark mark = lastId == null ? null : feed.markOf(lastId);
    if (mark != null) {
      locate(mark);
    } else if (lastId == null) {
      startOver(null);
    } else {
      boolean interrupted = lastId.equals(EventIds.IN_SNAPSHOT);
      startOver(interrupted ? ResetReason.SNAPSHOT_INTERRUPTED : ResetReason.HISTORY_LOST);
    }
  }

  /** Does the next thing, unless it is waiting for something that will call this again. */
  void proceed() {
    while (snapshot != null && snapshot.holdsPage() && !wire.isBusy()) {
      Batch batch = streams.batch();
      snapshot.render(batch);
      wire.write(batch.out());
    }
    if (snapshot == null && dispatcher != null && !wire.isBusy() && !queued && !parked) {
      queued = true;
      dispatcher.enqueue(this);
    } else if (snapshot != null && !wire.isBusy()) {
      snapshot.readOn();
    }
  }

  /** A parked subscriber has been told that nothing before this place concerns it. */
  void wake(Place passed) {
    if (parked) {
      setParked(false);
      if (cursor.next() < passed.next()) {
        cursor.moveTo(passed);
      }
      proceed();
    }
  }

  /** Its turn in a round: one write. */
  void serve(Dispatcher caller) {
    if (caller != dispatcher || !queued) {
      return;
    }
    queued = false;
    Batch batch = streams.batch();
    Stop stop = cursor.read(caller, selection, Objects.requireNonNull(group).hits, batch);
    caller.reached(cursor.next());
    Owed reset = isResetDue(stop) ? cursor.takeOwed() : null;
    if (reset != null) {
      quietUntil = System.nanoTime() + RESET_SPACING;
      announce(reset.tables(), reset.reason(), batch.out());
    } else if (batch.out().size() == 0 && isKeepAliveDue() && !cursor.isInsideFrame()) {
      frames().keepAlive(cursor.owesReset() ? null : cursor.mark(), batch.out());
    }
    wire.write(batch.out());
    if (wire.isClosed()) {
      return;
    }
    if (reset != null && wantsSnapshots()) {
      takeSnapshot(reset.tables(), SNAPSHOT_TRIES);
    } else if (stop == Stop.FELL_OFF || (stop == Stop.CAUGHT_UP && caller.endsAt(cursor.next()))) {
      relocate(caller.replay());
    } else if (stop == Stop.CAUGHT_UP && !wire.isBusy()) {
      park();
    } else {
      proceed();
    }
  }

  /** Called once a second. */
  void tick() {
    if (wire.isBusy()) {
      boolean inTheWay = snapshot != null && snapshot.holdsPage() && feed.snapshotPages().isFull();
      if (wire.idleSeconds() > (inTheWay ? STALL_SECONDS_HOLDING_PAGE : STALL_SECONDS)) {
        abort();
      }
    } else if (isKeepAliveDue() && parked) {
      wakeAtHorizon();
    } else if (isKeepAliveDue() && !queued) {
      JsonOut out = streams.batch().out();
      frames().keepAlive(null, out);
      wire.write(out);
    }
  }

  private void locate(Mark mark) {
    // Once it has been told that it is ready, its mark comes from a log and not from the client.
    search = new Search(streams, feed, mark, greeted, gaps);
    search.start().andThen(over -> search = null).onComplete(this::resume, this::giveUp);
  }

  private void giveUp(@Nullable Throwable failure) {
    if (failure instanceof HistoryLostException) {
      startOver(ResetReason.HISTORY_LOST);
    } else {
      end();
    }
  }

  private void relocate(@Nullable Replay left) {
    detach();
    if (cursor.isInsideFrame()) {
      // A client drops an event that is cut short, and gets it whole when it comes back.
      end();
    } else if (left != null && left.failure() != null) {
      giveUp(left.failure());
    } else {
      locate(cursor.mark());
    }
  }

  private void resume(Search.Found found) {
    cursor.moveTo(found.place());
    attach(found.replay(), found.place());
    if (!greeted) {
      sendReady();
    }
    proceed();
  }

  /**
   * Goes on from the end of the live log.
   *
   * @param reason why the client must drop what it holds; null if it is new
   */
  private void startOver(@Nullable ResetReason reason) {
    Place tail = feed.tail();
    gaps = tail.gaps();
    cursor.restartAt(tail);
    attach(null, tail);
    Owed owed = cursor.takeOwed();
    Collection<String> tables = owed == null ? new TreeSet<>() : owed.tables();
    if (reason != null || wantsSnapshots()) {
      tables.addAll(selection.among(null));
    }
    if (reason != null) {
      feed.countReset();
      sendReset(tables, reason);
    }
    if (wantsSnapshots()) {
      takeSnapshot(tables, SNAPSHOT_TRIES);
    } else if (!greeted) {
      sendReady();
    }
    proceed();
  }

  private void takeSnapshot(Collection<String> tables, int tries) {
    if (wire.isClosed()) {
      return;
    }
    cursor.cover(tables, feed.tail().mark());
    snapshot =
        new Snapshot(selection, tables, feed.snapshotPages(), streams.context(), this::proceed);
    snapshot
        .outcome()
        .onComplete(
            done -> {
              snapshot = null;
              quietUntil = System.nanoTime() + RESET_SPACING;
              sendReady();
              proceed();
            },
            failure -> snapshotFailed(tables, tries - 1, failure));
    proceed();
  }

  /** The schema may have changed under it, or the database may be busy. */
  private void snapshotFailed(Collection<String> tables, int tries, Throwable failure) {
    if (tries == 0) {
      LOG.warn("Datasource {}: a snapshot failed: {}", feed.datasource(), failure.toString());
      JsonOut out = streams.batch().out();
      Frames.comeBackLater(
          "The snapshot failed: " + RowgateException.from(failure).getMessage(), out);
      wire.write(out);
      end();
      return;
    }
    boolean sentRows = snapshot != null && snapshot.hasRows();
    after(
        SNAPSHOT_RETRY_MILLIS,
        () -> {
          if (sentRows) {
            sendReset(tables, ResetReason.SNAPSHOT_INTERRUPTED);
          }
          takeSnapshot(tables, tries);
        });
  }

  private void sendReady() {
    greeted = true;
    JsonOut out = streams.batch().out();
    frames().ready(cursor.mark(), out);
    wire.write(out);
  }

  private void sendReset(Collection<String> tables, ResetReason reason) {
    JsonOut out = streams.batch().out();
    announce(tables, reason, out);
    wire.write(out);
  }

  private void announce(Collection<String> tables, ResetReason reason, JsonOut out) {
    frames().reset(wantsSnapshots() ? null : cursor.mark(), tables, reason, out);
  }

  private boolean isResetDue(Stop stop) {
    return stop == Stop.RESET_DUE
        || (cursor.owesReset()
            && stop != Stop.FELL_OFF
            && !cursor.isInsideFrame()
            && System.nanoTime() - quietUntil >= 0);
  }

  private boolean isKeepAliveDue() {
    return wire.idleSeconds() >= KEEP_ALIVE_SECONDS;
  }

  private boolean wantsSnapshots() {
    return selection.subscription().snapshot();
  }

  private void park() {
    setParked(true);
    if (cursor.owesReset() && !resetTimerSet) {
      resetTimerSet = true;
      after(
          Math.max(0, TimeUnit.NANOSECONDS.toMillis(quietUntil - System.nanoTime())) + 1,
          () -> {
            resetTimerSet = false;
            wakeAtHorizon();
          });
    }
  }

  private void wakeAtHorizon() {
    if (dispatcher != null) {
      wake(dispatcher.horizon());
    }
  }

  private void setParked(boolean now) {
    if (dispatcher != null && parked != now) {
      dispatcher.countParked(now ? 1 : -1);
    }
    parked = now;
  }

  private void attach(@Nullable Replay replay, Place place) {
    dispatcher = streams.dispatcherOf(replay == null ? feed.live() : replay.log(), replay, place);
    group = dispatcher.add(this, selection);
    selection = group.selection;
  }

  private void detach() {
    setParked(false);
    queued = false;
    if (dispatcher != null && group != null && dispatcher.remove(this, group)) {
      streams.forget(dispatcher);
    }
    dispatcher = null;
    group = null;
  }

  private void close(boolean orderly) {
    if (wire.isClosed()) {
      return;
    }
    wire.close(orderly);
    detach();
    if (snapshot != null) {
      snapshot.abandon();
      snapshot = null;
    }
    if (search != null) {
      search.abandon();
    }
    streams.closed(this, feed);
  }

  private void after(long millis, Runnable action) {
    streams.after(
        millis,
        () -> {
          if (!wire.isClosed()) {
            action.run();
          }
        });
  }

  private Frames frames() {
    return streams.framesOf(feed);
  }
}
