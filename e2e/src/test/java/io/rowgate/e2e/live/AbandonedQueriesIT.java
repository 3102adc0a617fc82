package io.rowgate.e2e.live;

import static io.rowgate.e2e.kit.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.queries.LiveStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class AbandonedQueriesIT {
  private static final int STREAMS = 5;

  @Test
  void thoseThatHaveYetToRunHoldUpNoLaterOne() throws SQLException {
    try (Database db =
            Engine.anyServer().newDatabase().sql("CREATE TABLE item(id INT PRIMARY KEY)");
        Gateway gateway = Gateway.on(db).cached().start()) {
      double runs;
      try (Connection holder = db.connect()) {
        Database.execute(holder, "LOCK TABLES item WRITE");
        var streams =
            IntStream.range(0, STREAMS).mapToObj(i -> follow(gateway, 100 * i, 100)).toList();
        soon().until(() -> gateway.metric("live_subscriptions") == 100 * STREAMS);
        streams.forEach(LiveStream::close);
        soon().until(() -> gateway.metric("live_subscriptions") == 0);
        runs = gateway.metric("live_runs_total");
      }
      try (LiveStream wanted = follow(gateway, -1, 1)) {
        soon().until(() -> !wanted.results(0).isEmpty());
      }
      // Those that were begun together are still read.
      assertThat(gateway.metric("live_runs_total") - runs).isBetween(1.0, 200.0);
    }
  }

  private static LiveStream follow(Gateway gateway, int first, int count) {
    List<JsonNode> queries =
        IntStream.range(first, first + count)
            .mapToObj(id -> Json.of("{table:'item',where:{column:'id',value:" + id + "}}"))
            .toList();
    return LiveStream.of(gateway.http(), queries, false);
  }
}
