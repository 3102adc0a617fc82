package io.rowgate.http.routes;

import io.rowgate.auth.Identity;
import io.rowgate.codecs.JsonOut;
import io.rowgate.codecs.SafeNumbers;
import io.rowgate.feed.stream.Outlet;
import io.rowgate.http.connection.ChunkWriter;
import io.rowgate.http.connection.ClientConnection;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import org.jspecify.annotations.Nullable;

/** A response of Server-Sent Events. It keeps no request, which would keep the router's state. */
final class EventStream implements Outlet {
  private static final CharSequence EVENT_STREAM = HttpHeaders.createOptimized("text/event-stream");
  private static final CharSequence NO_CACHE =
      HttpHeaders.createOptimized("no-store, no-transform");

  /** Goes out with the headers, and tells an EventSource how soon to come back. */
  private static final String GREETING = "retry: 1000\n\n";

  /** An error status would stop an EventSource for good. */
  private static final String FULL = ": server.max_streams is reached\nretry: 5000\n\n";

  private final Vertx vertx;
  private final HttpConnection connection;
  private final HttpServerResponse response;
  private final Runnable giveBack;
  private final boolean safeNumbers;
  private final @Nullable ChunkWriter chunks;

  /** The latest write through the response, which the chunks must not overtake. */
  private Future<?> queued;

  private long timer = -1;
  private boolean over;

  /**
   * Sends the headers.
   *
   * @param giveBack run once, as it ends
   * @param safeNumbers whether it is to rewrite the events, which must then be written whole
   */
  EventStream(Context context, HttpServerRequest request, Runnable giveBack, boolean safeNumbers) {
    vertx = context.owner();
    chunks = ChunkWriter.of(request, context);
    this.giveBack = giveBack;
    this.safeNumbers = safeNumbers;
    connection = request.connection();
    response = withHeaders(request);
    // A stream lasts long, and its headers are a fifth of its memory.
    request.headers().clear();
    queued = response.write(GREETING).onSuccess(sent -> response.headers().clear());
  }

  /** Tells a client that the gateway has no room for its stream now. */
  static void sendAway(HttpServerRequest request) {
    withHeaders(request).end(FULL);
  }

  /** Has {@code end} run when the client goes, or its credential expires. */
  void endWith(Identity identity, Runnable end) {
    if (!over) {
      response.closeHandler(closed -> end.run());
      if (identity.expiresAtMillis() != Identity.NEVER) {
        long millis = Math.max(1, identity.expiresAtMillis() - System.currentTimeMillis());
        timer = vertx.setTimer(millis, due -> end.run());
      }
    }
  }

  @Override
  public Future<?> write(JsonOut frames) {
    JsonOut data = safeNumbers ? SafeNumbers.inEvents(frames) : frames;
    if (chunks != null && queued.succeeded() && !over && data.size() > 0) {
      return chunks.write(data);
    }
    queued = response.write(data.toBuffer());
    return queued;
  }

  @Override
  public void end() {
    if (finish()) {
      response.end();
    }
  }

  @Override
  public void abort() {
    if (finish()) {
      ClientConnection.abort(connection, response);
    }
  }

  /** Whether the client is still there. */
  private boolean finish() {
    if (!over) {
      giveBack.run();
    }
    over = true;
    vertx.cancelTimer(timer);
    return !response.closed();
  }

  private static HttpServerResponse withHeaders(HttpServerRequest request) {
    return request
        .response()
        .setChunked(true)
        .putHeader(HttpHeaders.CONTENT_TYPE, EVENT_STREAM)
        .putHeader(HttpHeaders.CACHE_CONTROL, NO_CACHE)
        .putHeader("X-Accel-Buffering", "no");
  }
}
