package io.rowgate.feed;

import io.rowgate.codecs.ErrorCode;
import io.rowgate.codecs.Row;
import io.rowgate.datasource.Datasource;
import io.rowgate.plan.Plan;
import io.rowgate.plan.TableView;
import io.rowgate.sql.PageReader;
import io.rowgate.sql.Session;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The two ways to read a whole table, on the connections that a datasource lends to queries. */
final class TableScans {
  private final Datasource datasource;
  private final Context context;
  private final TableView view;
  private final List<Plan.Filter> filters;

  private TableScans(
      Datasource datasource, Context context, TableView view, List<Plan.Filter> filters) {
    this.datasource = datasource;
    this.context = context;
    this.view = view;
    this.filters = filters;
  }

  static Tables.Scan open(
      Datasource datasource, Context context, TableView view, List<Plan.Filter> filters) {
    TableScans scans = new TableScans(datasource, context, view, filters);
    return PageReader.canPage(datasource.backend().dialect(), view)
        ? scans.new ByKey()
        : scans.new InOneStatement();
  }

  private Plan.Page plan(int rows, @Nullable String cursor) {
    return new Plan.Page(view, view.project(List.of()), filters, List.of(), rows, cursor);
  }

  private <T> CompletableFuture<T> submit(Session.Use<Session, T> read) {
    return Future.<T>future(
            result ->
                context.runOnContext(
                    nothing -> {
                      try {
                        datasource.scan(view.table(), read, context, result);
                      } catch (RuntimeException refused) {
                        result.fail(refused);
                      }
                    }))
        .toCompletionStage()
        .toCompletableFuture();
  }

  /** Holds no connection between pages, so its subscriber may be as slow as it likes. */
  private final class ByKey implements Tables.Scan {
    private @Nullable String cursor;
    private boolean ended;

    @Override
    public List<Row> next(int rows) throws InterruptedException, ExecutionException {
      if (ended) {
        return List.of();
      }
      PageReader reader = new PageReader(datasource.backend().dialect(), plan(rows, cursor));
      PageReader.Page page = submit(reader::read).get();
      cursor = page.nextCursor();
      ended = cursor == null;
      return page.rows();
    }
  }

  /**
   * For a table with no order to page by. A worker streams the rows, and hands over a page at a
   * time; it gives up on a subscriber that keeps its connection waiting.
   */
  private final class InOneStatement implements Tables.Scan {
    private static final long PATIENCE_MILLIS = 5000;
    private static final long POLL_MILLIS = 50;
    private static final int PAGE_ROWS = 1000;
    private static final int PAGE_BYTES = 256 * 1024;

    private final BlockingQueue<List<Row>> pages = new ArrayBlockingQueue<>(1);
    private volatile boolean abandoned;
    private List<Row> page = new ArrayList<>();
    private int pageBytes;
    private boolean handedOver;
    private final CompletableFuture<Boolean> statement = submit(this::stream);

    @Override
    public List<Row> next(int rows) throws InterruptedException, ExecutionException {
      while (!statement.isDone()) {
        List<Row> taken = pages.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
        if (taken != null) {
          return taken;
        }
      }
      statement.get();
      List<Row> last = pages.poll();
      return last == null ? List.of() : last;
    }

    @Override
    public void abandon() {
      abandoned = true;
      pages.clear();
    }

    private Boolean stream(Session session) throws SQLException {
      if (handedOver) {
        throw ErrorCode.DB_UNAVAILABLE.because("The connection was lost during the snapshot");
      }
      page.clear();
      pageBytes = 0;
      PageReader.stream(session, plan(0, null), this::take);
      // Even an empty page spares the taker its wait.
      handOver();
      return true;
    }

    private void take(Row row) {
      page.add(row);
      pageBytes += row.bytes();
      if (page.size() == PAGE_ROWS || pageBytes >= PAGE_BYTES) {
        handOver();
      }
    }

    private void handOver() {
      try {
        if (abandoned || !pages.offer(page, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
          throw ErrorCode.DB_TIMEOUT.because("The subscriber is too slow for a table with no key");
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw ErrorCode.DB_UNAVAILABLE.because("The gateway is stopping", e);
      }
      handedOver = true;
      page = new ArrayList<>();
      pageBytes = 0;
    }
  }
}
