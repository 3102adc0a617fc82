package io.rowgate.e2e.bench;

import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Setup;
import io.rowgate.e2e.kit.Unchecked;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * A verticle beside the gateway that keeps 64 selects in flight on the event bus. {@code GET
 * /SECONDS} on its port starts a run, and is answered with the result.
 */
public final class BusLoad extends VerticleBase {
  /** The kit keeps this neighbour of a gateway's port free. */
  private static final int PORT_OFFSET = 10_000;

  private long replies;

  @Override
  public Future<?> start() {
    return vertx
        .createHttpServer()
        .requestHandler(
            request ->
                run(Integer.parseInt(request.path().substring(1)))
                    .onComplete(
                        result -> request.response().end(result.encode()),
                        problem -> request.response().setStatusCode(500).end(problem.toString())))
        .listen(config().getInteger("port"), "127.0.0.1");
  }

  static void deployIn(Setup setup) {
    var classes = BusLoad.class.getProtectionDomain().getCodeSource().getLocation();
    var config = Map.of("port", setup.port() + PORT_OFFSET, "rows", Table.USERS.rows());
    setup
        .env("ROWGATE_CLASSPATH", Path.of(Unchecked.get(classes::toURI)).toString())
        .set("/verticles", List.of(Map.of("class", BusLoad.class.getName(), "config", config)));
  }

  static Workload selects() {
    return target -> {
      Requests.select(Table.USERS).cached().prepare(target);
      var verticle = new Http(target.port() + PORT_OFFSET);
      return seconds -> Sample.reported(verticle.get("/" + seconds).expect(200).json());
    };
  }

  private Future<JsonObject> run(int seconds) {
    replies = 0;
    int rows = config().getInteger("rows");
    long start = System.nanoTime();
    List<Promise<Void>> callers = Stream.generate(Promise::<Void>promise).limit(64).toList();
    callers.forEach(caller -> select(rows, start + seconds * 1_000_000_000L, caller));
    return Future.all(callers.stream().map(Promise::future).toList())
        .map(
            all ->
                JsonObject.of("operations", replies, "seconds", (System.nanoTime() - start) / 1e9));
  }

  private void select(int rows, long end, Promise<Void> caller) {
    int key = Table.FIRST_KEY + ThreadLocalRandom.current().nextInt(rows);
    var body =
        JsonObject.of("table", "users", "where", JsonObject.of("column", "id", "value", key));
    vertx
        .eventBus()
        .<JsonObject>request("rowgate.select", body)
        .onComplete(
            reply -> {
              replies++;
              if (reply.body().getJsonArray("rows").getJsonArray(0).getLong(0) != key) {
                caller.fail("Wrong reply for key " + key + ": " + reply.body());
              } else if (System.nanoTime() < end) {
                select(rows, end, caller);
              } else {
                caller.complete();
              }
            },
            caller::fail);
  }
}
