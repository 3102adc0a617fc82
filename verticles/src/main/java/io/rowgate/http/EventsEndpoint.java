package io.rowgate.http;

import io.rowgate.codecs.JsonOut;
import io.rowgate.codecs.RowgateException;
import io.rowgate.feed.Feed;
import io.rowgate.feed.Feeds;
import io.rowgate.feed.Outlet;
import io.rowgate.feed.Streams;
import io.rowgate.feed.Subscriber;
import io.rowgate.plan.Caller;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.impl.HttpServerConnection;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** {@code GET /events} on one event loop. */
final class EventsEndpoint {
  static final String PATH = "/events";

  private static final CharSequence EVENT_STREAM = HttpHeaders.createOptimized("text/event-stream");
  private static final CharSequence NO_CACHE =
      HttpHeaders.createOptimized("no-store, no-transform");

  /** Goes out with the headers, and tells an EventSource how soon to come back. */
  private static final String GREETING = "retry: 1000\n\n";

  private final Feeds feeds;
  private final Responses responses;
  private final Context context;
  private final Streams streams;

  EventsEndpoint(Feeds feeds, Responses responses, Context context) {
    this.feeds = feeds;
    this.responses = responses;
    this.context = context;
    streams = new Streams(context);
  }

  /**
   * @param deadline when the stream ends, as its credentials do; null for never
   */
  void handle(HttpServerRequest request, Caller caller, @Nullable Instant deadline) {
    EventsQuery query;
    Feed feed;
    try {
      query = EventsQuery.of(request, caller);
      feed = feeds.route(query.datasource(), query.subscription());
    } catch (RowgateException e) {
      responses.error(request, e);
      return;
    }
    HttpServerResponse response = request.response();
    if (response.closed()) {
      return;
    }
    response
        .setChunked(true)
        .putHeader(HttpHeaders.CONTENT_TYPE, EVENT_STREAM)
        .putHeader(HttpHeaders.CACHE_CONTROL, NO_CACHE)
        .putHeader("X-Accel-Buffering", "no")
        .write(GREETING);
    Stream stream = new Stream(request);
    Subscriber subscriber = streams.open(feed, query.subscription(), query.lastId(), stream);
    if (!stream.over) {
      response.closeHandler(closed -> subscriber.end());
      if (deadline != null) {
        long millis = Math.max(1, Duration.between(Instant.now(), deadline).toMillis());
        stream.timer = context.owner().setTimer(millis, due -> subscriber.end());
      }
    }
  }

  /** Streams never finish by themselves, so a shutdown must end them. */
  void close() {
    streams.close();
  }

  private final class Stream implements Outlet {
    private final HttpServerRequest request;
    private long timer = -1;
    private boolean over;

    Stream(HttpServerRequest request) {
      this.request = request;
    }

    @Override
    public Future<?> write(JsonOut frames) {
      return request.response().write(frames.toBuffer());
    }

    @Override
    public void end() {
      if (finish()) {
        request.response().end();
      }
    }

    @Override
    public void abort() {
      if (!finish()) {
        return;
      }
      if (request.version() == HttpVersion.HTTP_2) {
        request.response().reset();
      } else {
        // Vert.x's own close waits for the unsent bytes, which this client may never take.
        var unused = ((HttpServerConnection) request.connection()).channelHandlerContext().close();
      }
    }

    /** Whether the client is still there. */
    private boolean finish() {
      over = true;
      context.owner().cancelTimer(timer);
      return !request.response().closed();
    }
  }
}
