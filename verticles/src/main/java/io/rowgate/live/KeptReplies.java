package io.rowgate.live;

import io.rowgate.cache.RowCache;
import io.rowgate.codecs.Reply;
import io.rowgate.codecs.Request;
import io.rowgate.codecs.Row;
import io.rowgate.live.state.SortValues;
import io.rowgate.live.state.Texts;
import io.rowgate.live.state.Undecidable;
import io.rowgate.live.state.Upkeep;
import io.rowgate.plan.Caller;
import io.rowgate.plan.Plan;
import io.rowgate.sql.read.PageReader;
import io.vertx.core.Context;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers repeated queries from kept results. A request first waits until the feed has passed the
 * moment when it came, so its reply is the one that the database would give. A query that is seldom
 * repeated costs only the working out of its key.
 */
final class KeptReplies {
  private static final long TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int SIGHTINGS_TO_KEEP = 3;
  private static final int RECENT_QUERIES = 1024;
  private static final int MOST_ASKED_IN_VAIN = 1024;

  private final LiveEngine engine;
  private final RowCache cache;

  /** The hashes of recent queries, each with its count. Threads race, which only miscounts. */
  private final long[] sightings = new long[RECENT_QUERIES];

  /** Requests go straight to the database until the feed has passed this time. */
  private volatile long givenUpAt;

  KeptReplies(LiveEngine engine) {
    this.engine = engine;
    cache = engine.datasource().cache();
    givenUpAt = engine.progress().passed();
  }

  /**
   * Any event loop may call this.
   *
   * @param then gets the reply on {@code context}, or null if the database must be asked after all
   * @return false if the database must be asked, and {@code then} will not be called
   */
  boolean answer(
      Request.Query query,
      Plan.PageRead plan,
      Caller caller,
      Context context,
      Consumer<Reply.@Nullable Page> then) {
    if (query.fresh() || plan.relative() || !cache.isEnabled() || !isProven(System.nanoTime())) {
      return false;
    }
    QueryKey key = new QueryKey(query, plan);
    LiveResult result = engine.results().find(key);
    if (result == null) {
      if (isRepeated(key.hashCode()) && mayBeCached(plan)) {
        engine.execute(() -> engine.subscriptions().keep(key, plan, caller));
      }
      return false;
    }
    result.askedAt = System.nanoTime();
    if (!result.answers || engine.progress().passed() - givenUpAt < 0 || !mayBeCached(result)) {
      if (result.askedInVain.incrementAndGet() >= result.worthRunning) {
        result.askedInVain.set(0);
        engine.execute(() -> refresh(result));
      }
      return false;
    }
    engine
        .progress()
        .awaitNow(
            TIMEOUT_NANOS,
            passed -> {
              givenUpAt = passed ? givenUpAt : System.nanoTime() - TIMEOUT_NANOS;
              Reply.Page reply = passed ? replyOf(result) : null;
              context.runOnContext(now -> then.accept(reply));
            });
    return true;
  }

  private boolean isProven(long now) {
    return cache.freshness().holdsAt(now)
        && now - cache.freshness().lastProvenAt() < engine.stalenessNanos();
  }

  private boolean isRepeated(int hash) {
    int slot = (hash * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(RECENT_QUERIES - 1);
    long seen = sightings[slot];
    long count = (int) (seen >>> 32) == hash ? (int) seen + 1L : 1;
    sightings[slot] = count == SIGHTINGS_TO_KEEP ? 0 : (long) hash << 32 | count;
    return count == SIGHTINGS_TO_KEEP;
  }

  private boolean mayBeCached(LiveResult result) {
    return engine.datasource().cacheConfig().tables().isEmpty() || mayBeCached(result.plan);
  }

  private boolean mayBeCached(Plan.PageRead plan) {
    return LiveEngine.tablesOf(plan)
        .allMatch(
            table -> engine.datasource().cacheConfig().covers(plan.datasource(), table.name()));
  }

  /** A result that goes stale before it has answered anything is run ever more seldom. */
  private void refresh(LiveResult result) {
    if (result.answers || result.run != null || result.scheduled || engine.polls(result)) {
      return;
    }
    result.worthRunning =
        result.hasAnswered ? 1 : Math.min(MOST_ASKED_IN_VAIN, 2 * result.worthRunning);
    result.hasAnswered = false;
    if (engine.results().fullness() < 0.9) {
      engine.runs().schedule(result);
    }
  }

  private Reply.@Nullable Page replyOf(LiveResult result) {
    Revision current = result.subscribers.current();
    if (!result.answers || current == null || !isProven(System.nanoTime())) {
      return null;
    }
    if (result.reply == null) {
      result.reply = withCursor(current.page(), result.plan);
    }
    if (result.reply != null) {
      result.hasAnswered = true;
      engine.meters().answeredQueries().increment();
    }
    return result.reply;
  }

  /** A window may hold a cell that it never had to compare, such as a text sorted by its start. */
  private boolean showsItsPlace(Row row, Plan.PageRead plan) {
    Texts texts = engine.results().textsOf(plan.table());
    try {
      plan.order().forEach(term -> SortValues.of(term.column(), row, term.column().index(), texts));
      return true;
    } catch (Undecidable unknown) {
      return false;
    }
  }

  private Reply.@Nullable Page withCursor(Reply.Page page, Plan.PageRead plan) {
    if (!Upkeep.MORE.equals(page.nextCursor())) {
      return page;
    }
    List<Row> rows = page.rows().stored();
    Row last = rows.get(rows.size() - 1);
    if (plan.totals() == null && !showsItsPlace(last, plan)) {
      return null;
    }
    String cursor = new PageReader(engine.datasource().backend().dialect(), plan).cursorAfter(last);
    return cursor == null
        ? null
        : new Reply.Page(page.datasource(), page.rows(), cursor, page.total());
  }
}
