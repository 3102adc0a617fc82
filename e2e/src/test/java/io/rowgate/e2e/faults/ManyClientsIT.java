package io.rowgate.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Ten thousand connections, which is also ten times what the queue holds. */
final class ManyClientsIT {
  private static final int CLIENTS = 10_000;

  /** Growth in proportion gives 10, and growth by the square 100. */
  private static final int MOST_GROWTH = 25;

  private static Site site;
  private static Gateway node;

  private final List<RawClient> clients = new ArrayList<>();

  @BeforeAll
  static void start() {
    site =
        Site.start(
            Engine.anyServer(),
            "CREATE TABLE t(id INT PRIMARY KEY, n INT); INSERT INTO t VALUES(1,0),(2,0);"
                + "CREATE TABLE other(id INT PRIMARY KEY); INSERT INTO other VALUES(1)");
    node = site.node();
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  @AfterEach
  void disconnect() {
    clients.forEach(RawClient::close);
    clients.clear();
    await().atMost(Duration.ofMinutes(1)).until(() -> node.metric("feed_subscribers") == 0);
  }

  @Test
  void subscribersCostInProportionToTheirNumber() {
    Duration few = site.cpuFor(() -> subscribeAndTell(CLIENTS / 10));
    disconnect();
    Level before = Level.of(node);
    Duration many = site.cpuFor(() -> subscribeAndTell(CLIENTS));
    Level after = Level.of(node);
    double kibEach = 1024 * (after.heapMiB() - before.heapMiB()) / CLIENTS;
    System.out.printf(
        "Subscribers: CPU %s for a tenth, %s for all, %.1f KiB each%n", few, many, kibEach);

    assertThat(many).isLessThan(few.multipliedBy(MOST_GROWTH));
    assertThat(kibEach).isLessThan(8);
    assertThat(after.threads()).isLessThan(before.threads() + 20);
  }

  @Test
  void overloadIsRefusedWithoutWaitingForTheDatabaseAndLosesNothing() {
    connect(CLIENTS);
    try (Bypass holder = new Bypass(site.database())) {
      holder.run("BEGIN; SELECT * FROM t WHERE id=2 FOR UPDATE");
      String increment = "{table:'t',where:{column:'id',value:2},increment:{n:1}}";
      Duration cpu =
          site.cpuFor(
              () -> {
                clients.forEach(client -> client.post("update", increment));
                await()
                    .atMost(Duration.ofMinutes(1))
                    .until(
                        () -> clients.stream().filter(RawClient::hasReply).count() > CLIENTS / 2);
              });
      System.out.printf("Overload: CPU %s until half were refused%n", cpu);
    }
    List<Integer> statuses = clients.stream().map(RawClient::status).toList();

    assertThat(statuses).isSubsetOf(200, 503);
    assertThat(site.database().value("SELECT n FROM t WHERE id=2"))
        .isEqualTo(String.valueOf(Collections.frequency(statuses, 200)));
    assertThat(node.metric("thread_pool_peak_queue_pending")).isLessThan(CLIENTS / 4.0);
    for (RawClient client : clients) {
      assertThat(client.post("select", "{table:'other',where:{column:'id',value:1}}").status())
          .isEqualTo(200);
    }
  }

  private void subscribeAndTell(int count) {
    connect(count);
    clients.forEach(client -> client.get("/events?tables=t"));
    clients.forEach(client -> client.until("\"ready\""));
    site.database().sql("UPDATE t SET n=" + count + " WHERE id=1");
    clients.forEach(client -> client.until("\"new_value\":{\"id\":1,\"n\":" + count + "}"));
  }

  /** Each makes a request at once, since a connection that says nothing is soon closed. */
  private void connect(int count) {
    while (clients.size() < count) {
      clients.add(new RawClient(node).get("/health"));
    }
    clients.forEach(client -> assertThat(client.status()).isEqualTo(200));
  }
}
