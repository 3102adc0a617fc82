package io.rowgate.feed;

import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Runs one datasource's feed, whose source reads on threads of its own since it never returns. */
final class FeedVerticle extends VerticleBase {
  private final Feed feed;
  private final Supplier<Future<?>> drained;

  FeedVerticle(Feed feed, Supplier<Future<?>> drained) {
    this.feed = feed;
    this.drained = drained;
  }

  @Override
  public Future<?> start() {
    return blocking(feed::start)
        .recover(
            failure -> blocking(feed::close).transform(closed -> Future.failedFuture(failure)));
  }

  /** Requests in flight still read the cache that the source keeps true. */
  @Override
  public Future<?> stop() {
    return drained.get().transform(over -> blocking(feed::close));
  }

  private Future<Object> blocking(Runnable work) {
    return vertx.executeBlocking(Executors.callable(work), false);
  }
}
