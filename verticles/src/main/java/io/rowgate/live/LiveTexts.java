package io.rowgate.live;

import io.rowgate.codecs.Row;
import io.rowgate.codecs.RowgateException;
import io.rowgate.datasource.Datasource;
import io.rowgate.datasource.TimeBudget;
import io.rowgate.live.state.RowChange;
import io.rowgate.live.state.TextAnswers;
import io.rowgate.live.state.Texts;
import io.rowgate.live.state.Undecidable;
import io.rowgate.schema.Table;
import io.rowgate.sql.session.Session;
import io.vertx.core.Context;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * Asks the database about texts for the live thread, which waits meanwhile. So it waits only
 * briefly, and for at most half of its time; past that, the queries concerned run again.
 */
final class LiveTexts implements Texts.Database {
  private static final long TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final Datasource datasource;
  private final TextAnswers answers;
  private final Context elsewhere;
  private final TimeBudget time =
      new TimeBudget(2, TIMEOUT_NANOS, 2 * TIMEOUT_NANOS, System.nanoTime());
  private List<Object> entries = List.of();
  private int position;

  /**
   * @param elsewhere an event loop, on which the answers arrive
   */
  LiveTexts(Datasource datasource, TextAnswers answers, Context elsewhere) {
    this.datasource = datasource;
    this.answers = answers;
    this.elsewhere = elsewhere;
  }

  Texts of(Table table) {
    return new Texts(answers, datasource.backend().dialect(), table, this);
  }

  /** Says which of the feed's entries is being applied. */
  void reading(List<Object> taken, int at) {
    entries = taken;
    position = at;
  }

  @Override
  public <T> T ask(Table table, Session.Use<Session, T> question) {
    long began = System.nanoTime();
    if (!time.allows(began)) {
      throw new Undecidable("more new texts than there is time to ask about");
    }
    CompletableFuture<T> answer = new CompletableFuture<>();
    try {
      datasource
          .router()
          .<T>query(
              table,
              deadline -> deadline.run(() -> question.with(deadline.session())),
              this,
              elsewhere,
              (value, failure) -> {
                if (failure == null) {
                  answer.complete(value);
                } else {
                  answer.completeExceptionally(failure);
                }
              });
      return answer.get(TIMEOUT_NANOS, TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException | RowgateException e) {
      throw new Undecidable("a text that the database did not compare");
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      throw new Undecidable("a shutdown");
    } finally {
      time.spend(System.nanoTime() - began);
    }
  }

  @Override
  public Stream<Row> upcoming(Table table) {
    return entries.subList(position, entries.size()).stream()
        .flatMap(
            entry ->
                entry instanceof RowChange change && change.table().equals(table)
                    ? Stream.of(change.before(), change.after()).filter(Objects::nonNull)
                    : Stream.empty());
  }
}
