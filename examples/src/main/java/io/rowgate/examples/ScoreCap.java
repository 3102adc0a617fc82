package io.rowgate.examples;

import io.rowgate.codecs.Change;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A co-deployed verticle that holds the demo's scores to a maximum, whoever writes them. */
public final class ScoreCap extends VerticleBase {
  private static final Logger LOG = LoggerFactory.getLogger(ScoreCap.class);
  private static final String TABLE = "user_scores";

  private long most;

  @Override
  public Future<?> start() {
    most = config().getLong("most", 1000L);
    // Listening comes first, so that no change falls between it and the sweep.
    return vertx
        .eventBus()
        .<Change>consumer(Change.address("main"), message -> onChange(message.body()))
        .completion()
        .compose(listening -> sweep());
  }

  private void onChange(Change change) {
    if (change instanceof Change.OfRow changed && changed.table().equals(TABLE)) {
      Map<String, ?> row = changed.newValue();
      if (row != null
          && row.get("score") instanceof Long score
          && score > most
          && row.get("user_id") instanceof Long user) {
        cap(user).onFailure(cause -> LOG.warn("Cannot cap user {}", user, cause));
      }
    } else if (change instanceof Change.Reset reset && reset.tables().contains(TABLE)) {
      sweep().onFailure(cause -> LOG.warn("Cannot sweep the scores", cause));
    }
  }

  /** Caps a page of the scores that are too high, until there are none. */
  private Future<?> sweep() {
    JsonObject query =
        JsonObject.of("table", TABLE, "columns", JsonArray.of("user_id"), "where", tooHigh());
    return vertx
        .eventBus()
        .<JsonObject>request("rowgate.query", query)
        .map(reply -> reply.body().getJsonArray("rows"))
        .compose(
            rows ->
                rows.isEmpty()
                    ? Future.succeededFuture()
                    : Future.all(
                            rows.stream().map(row -> cap(((JsonArray) row).getLong(0))).toList())
                        .compose(capped -> sweep().mapEmpty()));
  }

  private Future<?> cap(long user) {
    JsonObject update =
        new JsonObject()
            .put("table", TABLE)
            .put("set", JsonObject.of("score", most))
            .put("where", JsonObject.of("column", "user_id", "value", user))
            .put("if", tooHigh());
    return vertx
        .eventBus()
        .request("rowgate.update", update)
        // 412: someone has lowered the score since.
        .recover(
            cause ->
                cause instanceof ReplyException refusal && refusal.failureCode() == 412
                    ? Future.succeededFuture()
                    : Future.failedFuture(cause));
  }

  private JsonArray tooHigh() {
    return JsonArray.of(JsonObject.of("column", "score", "op", ">", "value", most));
  }
}
