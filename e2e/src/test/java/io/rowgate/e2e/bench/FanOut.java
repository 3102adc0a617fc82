package io.rowgate.e2e.bench;

import io.rowgate.e2e.bench.Service.Running;
import io.vertx.core.Future;
import java.util.ArrayList;

/** Bursts of unpaced events; the next starts when every subscriber has the last. */
record FanOut(Channel channel, int subscribers, int rooms, int burst) implements Workload {
  @Override
  public Trial prepare(Running target) {
    var streams = new Streams(target.port());
    channel.subscribe(streams, subscribers, rooms);
    long audience = subscribers / rooms;
    return new Trial() {
      private long published;

      @Override
      public Sample run(int seconds) {
        long before = published;
        long start = System.nanoTime();
        do {
          publishBurst();
        } while (System.nanoTime() - start < seconds * 1e9);
        return Sample.rate((published - before) * audience, System.nanoTime() - start);
      }

      private void publishBurst() {
        var posts = new ArrayList<Future<?>>();
        for (int i = 0; i < burst; i++) {
          published++;
          posts.add(channel.publish(streams, published % rooms, published));
        }
        streams.awaitEvents(published * audience, published * (published + 1) / 2 * audience);
        Future.all(posts).await();
      }

      @Override
      public void close() {
        streams.close();
      }
    };
  }
}
