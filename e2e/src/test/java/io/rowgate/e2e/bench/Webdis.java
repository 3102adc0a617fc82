package io.rowgate.e2e.bench;

import io.rowgate.e2e.bench.Load.Exchange;
import io.rowgate.e2e.bench.Table.Column;
import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Downloads;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Webdis in front of a Redis that holds a table's rows as ready JSON. */
record Webdis(Table table) implements Service {
  @Override
  public String label() {
    return "Webdis + Redis";
  }

  @Override
  public Engine engine() {
    return Engine.SQLITE;
  }

  @Override
  public Running start(Site site) {
    Path folder = Scratch.folder("webdis");
    Child redis =
        Peers.startDebian(
            cores(), folder, Peers.REDIS, "--port", 0, "--unixsocket", "redis.sock", "--save", "");
    redis.await(() -> Files.exists(folder.resolve("redis.sock")));
    store(folder);
    int port = Scratch.freePort();
    Path config =
        Peers.configure("webdis/webdis.json", folder, Map.of("folder", folder, "port", port));
    Child webdis = Peers.listening(Peers.startDebian(cores(), folder, Peers.WEBDIS, config), port);
    var running = new Running(this, site, port, List.of(webdis, redis));
    // Webdis listens before it has reached Redis.
    webdis.await(() -> running.http().get("/PING").status() == 200);
    return running;
  }

  Load select() {
    return new Load(
        table, new Exchange("GET", "/GET/" + key() + ".txt", "", Requests.rowStart(table)));
  }

  private void store(Path folder) {
    String command = "SET " + key() + " '" + Requests.rowStart(table) + "0]'\r\n";
    var commands = new StringBuilder();
    for (int row = 0; row < table.rows(); row++) {
      commands.append(command.replace("{key}", Integer.toString(Table.FIRST_KEY + row)));
    }
    Peers.write(folder.resolve("rows"), commands.toString());
    String pipe = "\"$0\" -s redis.sock --pipe < rows";
    Path client = Peers.debian().resolve(Peers.REDIS_CLI);
    cores()
        .start(Downloads.environment(Peers.debian()), folder, "sh", "-c", pipe, client)
        .awaitSuccess();
  }

  private String key() {
    return Table.join(table.key(), Column::plain, ":");
  }
}
