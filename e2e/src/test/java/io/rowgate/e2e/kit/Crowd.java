package io.rowgate.e2e.kit;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Clients that start at the same moment, each on its own thread. */
public final class Crowd {
  private Crowd() {}

  /** Each client's result, by its number. A failure of any of them is thrown. */
  public static <T> List<T> collect(int clients, IntFunction<T> client) {
    var start = new CyclicBarrier(clients);
    var results =
        IntStream.range(0, clients)
            .mapToObj(
                number ->
                    CompletableFuture.supplyAsync(
                        () -> {
                          Unchecked.run(start::await);
                          return client.apply(number);
                        },
                        work -> new Thread(work, "client-" + number).start()))
            .toList();
    CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)).join();
    return results.stream().map(CompletableFuture::join).toList();
  }

  public static void run(int clients, IntConsumer client) {
    collect(
        clients,
        number -> {
          client.accept(number);
          return true;
        });
  }
}
