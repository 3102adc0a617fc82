package io.rowgate.e2e.feed;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.RawRequests;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Subscribers of every pace, in the kit's heap of 256 MB. */
class SlowSubscriberIT {
  private static final int ROWS = 50_000;
  private static final String NEW_ID = "\"new_value\":{\"id\":";

  @Test
  void aTransactionLargerThanTheLogReachesTheQuickAndTheSlowPastTheDead() throws IOException {
    Database database =
        Engine.anyServer()
            .newDatabase()
            .sql(
                "CREATE TABLE big(id INT PRIMARY KEY, pad VARCHAR(1000))",
                "CREATE TABLE digit(d INT)",
                "INSERT INTO digit VALUES(0),(1),(2),(3),(4),(5),(6),(7),(8),(9)",
                "CREATE TABLE thousand AS"
                    + " SELECT a.d * 100 + b.d * 10 + c.d n FROM digit a, digit b, digit c");
    List<Socket> dead = new ArrayList<>();
    try (Gateway gateway = Gateway.on(database).start();
        Events quick = gateway.events("tables=big").ready();
        Events slow = gateway.events("tables=big").ready()) {
      for (int i = 0; i < 20; i++) {
        Socket socket = gateway.http().socket();
        dead.add(socket);
        socket.getOutputStream().write(RawRequests.get("/events").getBytes(US_ASCII));
      }
      database.sql(
          "INSERT INTO big SELECT a.n * 1000 + b.n, REPEAT('x', 1000)"
              + " FROM thousand a, thousand b WHERE a.n < 50 ORDER BY 1");
      for (Events events : List.of(quick, slow)) {
        for (int id = 0; id < ROWS; id++) {
          expectRow(events, id);
        }
      }
      assertThat(gateway.log()).doesNotContain("OutOfMemory");
    } finally {
      for (Socket socket : dead) {
        socket.close();
      }
      database.sql("DROP TABLE big");
    }
  }

  private static void expectRow(Events events, int id) {
    String text = events.next().text();
    if (!text.contains(NEW_ID + id + ",")) {
      throw new AssertionError("Expected row " + id + " but got " + text);
    }
  }
}
