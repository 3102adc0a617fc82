package io.rowgate.datasource;

import io.rowgate.cache.RefreshAhead;
import io.rowgate.cache.RowCache;
import io.rowgate.codecs.Row;
import io.rowgate.codecs.RowgateException;
import io.rowgate.datasource.queue.Job;
import io.rowgate.plan.Plan;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Key;
import io.vertx.core.Context;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/** Reads rows into the cache that no request is waiting for. A read that fails is left at that. */
final class BackgroundFills {

  private static final int ROWS_PER_JOB = 256;

  private final String datasource;
  private final RowCache cache;
  private final PlanRouter router;
  private final AtomicInteger unfinishedRefreshes = new AtomicInteger();

  BackgroundFills(String datasource, RowCache cache, PlanRouter router) {
    this.datasource = datasource;
    this.cache = cache;
    this.router = router;
  }

  /**
   * Reads the rows again that {@link RefreshAhead} has gathered, unless the last refresh is still
   * under way.
   */
  void refresh(Context context) {
    Map<RefreshAhead.Index, List<Object>> due = cache.refreshAhead().sweep(cache.now());
    if (unfinishedRefreshes.get() == 0) {
      due.forEach(
          (index, values) ->
              submit(
                  new TableView(datasource, index.table(), true, TableView.Rights.ALL),
                  index.key(),
                  values,
                  this,
                  context,
                  unfinishedRefreshes::addAndGet));
    }
  }

  void fill(TableView view, Key key, List<Object> values, Object client, Context context) {
    submit(view, key, values, client, context, jobs -> {});
  }

  /**
   * @param unfinished gets 1 as each job begins, and -1 as it ends
   */
  private void submit(
      TableView view,
      Key key,
      List<Object> values,
      Object client,
      Context context,
      IntConsumer unfinished) {
    for (int from = 0; from < values.size(); from += ROWS_PER_JOB) {
      List<Object> part = values.subList(from, Math.min(values.size(), from + ROWS_PER_JOB));
      boolean[] fills = new boolean[part.size()];
      Arrays.fill(fills, true);
      Plan.Lookup plan =
          new Plan.Lookup(view, view.project(List.of()), key, part, false, List.of());
      unfinished.accept(1);
      try {
        router.lookup(
            new Job.LookupJob(
                plan,
                new Row[fills.length],
                fills,
                client,
                context,
                (read, failure) -> unfinished.accept(-1)),
            context);
      } catch (RowgateException noRoom) {
        unfinished.accept(-1);
        return;
      }
    }
  }
}
