package io.rowgate.http.connection;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.rowgate.config.ClientLimits;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.impl.HttpServerConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One connection and its time limits. A request only leaves a note here; a periodic sweep works out
 * what the connection is waiting for. Vert.x's own idle timeout would not do: every trickled byte
 * restarts it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty's futures; a close cannot fail.
public final class ClientConnection extends ChannelInboundHandlerAdapter {
  /** Leaves time for the reply that tells a client why it is cut off. */
  private static final int FAREWELL_MILLIS = 500;

  private record Call(HttpServerRequest request, long started) {
    boolean isOver() {
      return request.response().closed() || (request.isEnded() && request.response().ended());
    }
  }

  private final HttpConnection connection;
  private final Channel channel;
  private final ClientLimits limits;
  private final List<Call> calls = new ArrayList<>(1);
  private int pruneAt;
  private long lastActive = System.nanoTime();
  private long lastWritable = lastActive;

  /** Whether a request's head is due, and since when. The first is due from the start. */
  private boolean headDue = true;

  private long headDueSince = lastActive;
  private boolean heard;

  ClientConnection(HttpConnection connection, ClientLimits limits) {
    this.connection = connection;
    this.limits = limits;
    channel = channelOf(connection);
  }

  /** Drops a request along with what is unsent of its reply. */
  static void abort(HttpServerRequest request) {
    abort(request.connection(), request.response());
  }

  public static void abort(HttpConnection connection, HttpServerResponse response) {
    if (connection.protocolVersion() == HttpVersion.HTTP_2) {
      response.reset();
    } else {
      abort(channelOf(connection));
    }
  }

  void abort() {
    abort(channel);
  }

  void watch(Runnable onClose) {
    // A client that hangs up or breaks the protocol is no event for the operator.
    connection.exceptionHandler(broken -> {});
    channel.pipeline().addFirst(this);
    channel.closeFuture().addListener(closed -> onClose.run());
  }

  void received(HttpServerRequest request) {
    if (calls.size() >= pruneAt) {
      calls.removeIf(Call::isOver);
      pruneAt = 2 * calls.size() + 1;
    }
    lastActive = System.nanoTime();
    headDue = false;
    calls.add(new Call(request, lastActive));
  }

  long lastActive() {
    return lastActive;
  }

  /** Whether it is open, and no request of it is being served or streamed. */
  boolean waitsForClient() {
    return channel.isOpen()
        && calls.stream().allMatch(call -> call.isOver() || !call.request.isEnded());
  }

  void enforceTimeLimits(long now) {
    if (channel.isWritable()) {
      lastWritable = now;
    } else if (hasPassed(limits.sendTimeoutMs(), lastWritable, now)) {
      abort();
      return;
    }
    if (!calls.isEmpty() || !channel.isWritable()) {
      calls.removeIf(call -> call.isOver() || abortIfLate(call, now));
      lastActive = calls.stream().allMatch(call -> call.request.isEnded()) ? now : lastActive;
    } else {
      awaitRequest(now);
    }
    heard = false;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    heard = true;
    context.fireChannelRead(bytes);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    lastWritable = System.nanoTime();
    context.fireChannelWritabilityChanged();
  }

  private boolean abortIfLate(Call call, long now) {
    boolean late =
        !call.request.isEnded()
            && hasPassed(limits.bodyTimeoutMs() + FAREWELL_MILLIS, call.started, now);
    if (late) {
      abort(call.request);
    }
    return late;
  }

  private void awaitRequest(long now) {
    // In HTTP/2 the bytes may be a ping.
    if (heard && !headDue && connection.protocolVersion() != HttpVersion.HTTP_2) {
      headDue = true;
      headDueSince = now;
    }
    if ((headDue && hasPassed(limits.headerTimeoutMs(), headDueSince, now))
        || hasPassed(limits.idleTimeoutMs() + FAREWELL_MILLIS, lastActive, now)) {
      abort();
    } else if (hasPassed(limits.idleTimeoutMs(), lastActive, now)) {
      connection.close();
    }
  }

  private static boolean hasPassed(int millis, long since, long now) {
    return now - since > TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Any other close waits for the unsent bytes, which this client may never take. */
  static void abort(Channel channel) {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      first.close();
    }
  }

  static Channel channelOf(HttpConnection connection) {
    return ((HttpServerConnection) connection).channelHandlerContext().channel();
  }
}
