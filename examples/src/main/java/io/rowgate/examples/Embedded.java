package io.rowgate.examples;

import io.rowgate.app.RowgateVerticle;
import io.rowgate.codecs.Reply;
import io.rowgate.codecs.Request;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;

/** Runs Rowgate in a Vert.x of its own, and reads a row of the demo file that it is given. */
public final class Embedded {
  private Embedded() {}

  public static void main(String[] args) {
    JsonObject datasource =
        JsonObject.of("name", "main", "type", "sqlite", "sqlite", JsonObject.of("path", args[0]));
    JsonObject config =
        JsonObject.of("server", JsonObject.of("port", 0), "datasources", JsonArray.of(datasource));

    Vertx vertx = Vertx.vertx();
    try {
      RowgateVerticle rowgate = new RowgateVerticle();
      vertx.deployVerticle(rowgate, new DeploymentOptions().setConfig(config)).await();
      System.out.println("HTTP is on port " + rowgate.port());

      Request select = Request.Select.of("user_scores", "user_id", 42);
      Reply.Selected reply =
          vertx.eventBus().<Reply.Selected>request("rowgate.select", select).await().body();
      System.out.println(reply.rows().columns() + " " + reply.rows().values());
    } finally {
      vertx.close().await();
    }
  }
}
