package io.rowgate.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.app.RowgateVerticle;
import io.rowgate.codecs.Change;
import io.rowgate.codecs.Request;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BusPublisherTest {
  @Test
  void rowsAndResetsArePublishedAsRecords(@TempDir Path folder) throws Exception {
    String file = folder.resolve("shop.db").toString();
    Vertx vertx = Vertx.vertx();
    try (var outside = DriverManager.getConnection("jdbc:sqlite:" + file);
        var sql = outside.createStatement()) {
      sql.execute("CREATE TABLE t(id INTEGER PRIMARY KEY, note TEXT)");
      var datasource =
          JsonObject.of("name", "shop", "type", "sqlite", "sqlite", JsonObject.of("path", file));
      var config =
          JsonObject.of(
              "server", JsonObject.of("port", 0), "datasources", JsonArray.of(datasource));
      vertx
          .deployVerticle(new RowgateVerticle(), new DeploymentOptions().setConfig(config))
          .await();
      BlockingQueue<Change> changes = new LinkedBlockingQueue<>();
      vertx.eventBus().<Change>consumer("rowgate.changes.shop", sent -> changes.add(sent.body()));

      // Longer than one write to a subscriber.
      Map<String, Object> row = Map.of("id", 9007199254740993L, "note", "é\n".repeat(100_000));
      vertx.eventBus().request("rowgate.insert", Request.Insert.of("t", row)).await();
      var insert = (Change.OfRow) changes.poll(20, TimeUnit.SECONDS);
      assertThat(insert.newValue()).isEqualTo(row);
      assertThat(insert.key()).isEqualTo(Map.of("id", 9007199254740993L));
      assertThat(insert.toJson().getString("event_type")).isEqualTo("insert");
      assertThat(EventIds.parse(insert.id())).isNotNull();

      sql.execute("DELETE FROM t");
      var reset = (Change.Reset) changes.poll(20, TimeUnit.SECONDS);
      assertThat(reset.tables()).isEqualTo(List.of("t"));
      assertThat(reset.reason()).isEqualTo("outside_write");
    } finally {
      vertx.close().await();
    }
  }
}
