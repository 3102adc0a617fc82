package io.rowgate.feed;

import io.rowgate.feed.ChangeLog.Place;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** Looks for a subscriber's mark, on its event loop: in the live log, and then with a reader. */
final class Search {
  /** An id from a node that is further on is tried on the live log for a second. */
  private static final int TRIES_WHEN_AHEAD = 20;

  private static final int RETRY_MILLIS = 50;

  /**
   * @param replay the reader of which the subscriber is now a member; null for the live log
   */
  record Found(@Nullable Replay replay, Place place) {}

  private final Streams streams;
  private final Feed feed;
  private final Mark mark;
  private final boolean proven;
  private final int gaps;
  private final Promise<Found> outcome = Promise.promise();
  private CatchUp.@Nullable Request request;
  private boolean abandoned;

  /**
   * @param proven as for {@link ChangeLog#find}
   * @param gaps how many the live log had when the mark was taken
   */
  Search(Streams streams, Feed feed, Mark mark, boolean proven, int gaps) {
    this.streams = streams;
    this.feed = feed;
    this.mark = mark;
    this.proven = proven;
    this.gaps = gaps;
  }

  /** Fails as {@link ChangeSource#replay} does, and never completes once it is abandoned. */
  Future<Found> start() {
    look(proven ? 0 : TRIES_WHEN_AHEAD);
    return outcome.future();
  }

  void abandon() {
    abandoned = true;
    if (request != null) {
      feed.catchUp().withdraw(request);
    }
  }

  private void look(int triesWhenAhead) {
    if (abandoned) {
      return;
    }
    Place place = feed.live().find(mark, proven);
    Place tail = feed.tail();
    if (tail.gaps() != gaps) {
      outcome.fail(new HistoryLostException("The history has a gap"));
    } else if (place != null) {
      outcome.complete(new Found(null, place));
    } else if (triesWhenAhead > 0 && Mark.compare(mark, tail.mark()) > 0) {
      streams.after(RETRY_MILLIS, () -> look(triesWhenAhead - 1));
    } else {
      request =
          new CatchUp.Request(
              mark, proven, (found, failure) -> streams.execute(() -> answered(found, failure)));
      feed.catchUp().ask(request);
    }
  }

  private void answered(@Nullable Found found, @Nullable Throwable failure) {
    if (!abandoned) {
      outcome.complete(found, failure);
    } else if (found != null && found.replay != null) {
      found.replay.leave();
    }
  }
}
