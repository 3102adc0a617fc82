package io.rowgate.e2e.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Scratch;
import io.rowgate.e2e.kit.Server;
import io.rowgate.e2e.kit.Unchecked;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Debezium's embedded engine in a JVM of its own, with the default heap. */
record Debezium(int pollMillis) implements Service {
  /** A change, and {@link System#nanoTime} when it was JSON. Linux has one such clock. */
  record Arrival(long score, long nanos) {}

  @Override
  public String label() {
    return "Debezium embedded, " + pollMillis + " ms poll";
  }

  @Override
  public Engine engine() {
    return Engine.MYSQL;
  }

  @Override
  public Cores cores() {
    return Cores.BOTH;
  }

  @Override
  public Running start(Site site) {
    Database database = site.database(engine());
    Path folder = Scratch.folder("debezium");
    Map<String, Object> values =
        Map.of(
            "port",
            database.server().port(),
            "user",
            Server.USER,
            "password",
            Server.PASSWORD,
            "database",
            database.name(),
            "poll",
            pollMillis);
    int port = Scratch.freePort();
    var process =
        cores()
            .start(
                Map.of(),
                folder,
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:+UseParallelGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                Peers.debezium(),
                "io.rowgate.peers.DebeziumPeer",
                port,
                Peers.configure("debezium/engine.properties", folder, values));
    return new Running(this, site, port, List.of(Peers.listening(process, port)));
  }

  /** Reads changes from a binlog position, and does something once the first has come. */
  static List<Arrival> follow(Running peer, String position, int count, Runnable meanwhile) {
    return Unchecked.get(
        () -> {
          String path = "/" + position.replace(':', '/') + "/" + count;
          var connection = peer.http().uri(path).toURL().openConnection(Proxy.NO_PROXY);
          connection.setReadTimeout(120_000);
          try (var reply =
              new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))) {
            reply.readLine();
            meanwhile.run();
            var arrivals = reply.lines().map(Debezium::arrival).toList();
            if (arrivals.size() != count) {
              throw new IllegalStateException(
                  "Debezium gave " + arrivals.size() + " of " + count + " changes");
            }
            return arrivals;
          }
        });
  }

  private static Arrival arrival(String line) {
    int space = line.indexOf(' ');
    return new Arrival(
        Long.parseLong(line, 0, space, 10), Long.parseLong(line, space + 1, line.length(), 10));
  }
}
