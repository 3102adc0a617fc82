package io.rowgate.feed;

import io.rowgate.codecs.JsonOut;
import io.vertx.core.Future;

/** A subscriber's outlet, with the account of what it has been given and has yet to send. */
final class Wire {
  private final Streams streams;
  private final Outlet outlet;
  private final Subscriber subscriber;
  private int unsent;
  private long lastProgress;
  private boolean closed;

  Wire(Streams streams, Outlet outlet, Subscriber subscriber) {
    this.streams = streams;
    this.outlet = outlet;
    this.subscriber = subscriber;
    lastProgress = streams.seconds();
  }

  boolean isBusy() {
    return unsent > 0;
  }

  boolean isClosed() {
    return closed;
  }

  /** Since a write last began or ended. */
  long idleSeconds() {
    return streams.seconds() - lastProgress;
  }

  /** If this leaves the wire busy, the subscriber is told to proceed when it no longer is. */
  void write(JsonOut frames) {
    int bytes = frames.size();
    if (bytes == 0 || closed) {
      return;
    }
    if (!isBusy()) {
      lastProgress = streams.seconds();
    }
    Future<?> sent = outlet.write(frames);
    if (!sent.succeeded() && !closed) {
      count(bytes);
      sent.onComplete(done -> sent(bytes), failure -> subscriber.abort());
    }
  }

  /** Ends the stream in good order, unless that would mean waiting for the client. */
  void close(boolean orderly) {
    closed = true;
    if (orderly && !isBusy()) {
      outlet.end();
    } else {
      outlet.abort();
    }
    count(-unsent);
  }

  private void sent(int bytes) {
    if (!closed) {
      count(-bytes);
      lastProgress = streams.seconds();
      subscriber.proceed();
    }
  }

  private void count(int bytes) {
    unsent += bytes;
    streams.countUnsent(bytes);
  }
}
