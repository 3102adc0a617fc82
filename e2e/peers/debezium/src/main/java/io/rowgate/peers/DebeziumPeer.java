package io.rowgate.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;

/**
 * Debezium's embedded engine, turning changes into JSON in this process. The arguments are a port
 * and a file of engine properties.
 *
 * <p>{@code GET /FILE/POSITION/COUNT} runs an engine from that place in the binlog. It replies with
 * an empty line once the first change has come, and after the last with a line for each change: its
 * {@code score}, and {@link System#nanoTime} at its arrival.
 */
public final class DebeziumPeer {
  private static final String SCORE = "\"score\":";

  private final CountDownLatch first = new CountDownLatch(1);
  private final CountDownLatch last = new CountDownLatch(1);
  private final long[] scores;
  private final long[] arrivals;
  private int count;

  private DebeziumPeer(int expected) {
    scores = new long[expected];
    arrivals = new long[expected];
  }

  public static void main(String[] arguments) throws IOException {
    var properties = new Properties();
    try (var reader = Files.newBufferedReader(Path.of(arguments[1]))) {
      properties.load(reader);
    }
    int port = Integer.parseInt(arguments[0]);
    var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.setExecutor(Executors.newSingleThreadExecutor());
    server.createContext("/", exchange -> serve(exchange, properties));
    server.start();
  }

  private static void serve(HttpExchange exchange, Properties properties) throws IOException {
    String[] path = exchange.getRequestURI().getPath().split("/");
    storeOffset(properties, path[1], path[2]);
    exchange.sendResponseHeaders(200, 0);
    try (var reply = new PrintStream(exchange.getResponseBody(), false, UTF_8)) {
      new DebeziumPeer(Integer.parseInt(path[3])).follow(properties, reply);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Writes the file in which Kafka Connect would have kept this position. */
  private static void storeOffset(Properties properties, String file, String position)
      throws IOException {
    String key = "[\"peer\",{\"server\":\"peer\"}]";
    String value = "{\"file\":\"%s\",\"pos\":%s}".formatted(file, position);
    Path store = Path.of(properties.getProperty("offset.storage.file.filename"));
    try (var out = new ObjectOutputStream(Files.newOutputStream(store))) {
      out.writeObject(new HashMap<>(Map.of(key.getBytes(UTF_8), value.getBytes(UTF_8))));
    }
  }

  private void follow(Properties properties, PrintStream reply)
      throws IOException, InterruptedException {
    try (var engine =
        DebeziumEngine.create(Json.class)
            .using(properties)
            .notifying(this::receive)
            .using((success, message, error) -> ended(message))
            .build()) {
      new Thread(engine).start();
      first.await();
      reply.println();
      reply.flush();
      last.await();
    }
    var lines = new StringBuilder();
    for (int i = 0; i < count; i++) {
      lines.append(scores[i]).append(' ').append(arrivals[i]).append('\n');
    }
    reply.print(lines);
  }

  private void receive(
      List<ChangeEvent<String, String>> changes,
      DebeziumEngine.RecordCommitter<ChangeEvent<String, String>> committer)
      throws InterruptedException {
    long now = System.nanoTime();
    for (var change : changes) {
      String json = change.value();
      int from = json.indexOf(SCORE) + SCORE.length();
      if (from >= SCORE.length() && count < scores.length) {
        scores[count] = Long.parseLong(json, from, json.indexOf('}', from), 10);
        arrivals[count++] = now;
        first.countDown();
      }
    }
    if (!changes.isEmpty()) {
      committer.markProcessed(changes.get(changes.size() - 1));
    }
    committer.markBatchFinished();
    if (count == scores.length) {
      last.countDown();
    }
  }

  private void ended(String message) {
    System.err.println(message);
    first.countDown();
    last.countDown();
  }
}
