package io.rowgate.e2e.faults;

import io.rowgate.e2e.kit.Cluster;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Relay;
import io.rowgate.e2e.kit.Server;
import io.rowgate.e2e.kit.Setup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The processes that seeds share: a database, and nodes that each reach it through a relay. */
final class Rig implements AutoCloseable {
  /** Shorter than the default, so that a short fault outlasts it. */
  static final long MAX_STALENESS_MS = 400;

  private static final String USER = "faults";

  /** What to start. */
  record Shape(Engine engine, int nodes) {
    @Override
    public String toString() {
      return "--engine " + engine + " --nodes " + nodes;
    }
  }

  private final Shape shape;
  private final Path jar;
  private final Database database;
  private final List<Relay> relays = new ArrayList<>();
  private final List<Gateway> nodes;
  private final boolean sparesLastNode;

  /**
   * @param sparesLastNode keeps one node of a cluster alive, so that a slow leak has time to show
   */
  Rig(Shape shape, Path jar, boolean sparesLastNode) {
    this.jar = jar;
    this.shape = shape;
    this.sparesLastNode = sparesLastNode && shape.nodes > 1;
    Engine engine = shape.engine;
    database = engine == Engine.SQLITE ? engine.newDatabase() : startServer(engine);
    nodes =
        shape.nodes == 1
            ? List.of(configure(Gateway.on(database).cached()).start())
            : Cluster.fixed(database, shape.nodes, this::configure).nodes();
  }

  Shape shape() {
    return shape;
  }

  Database database() {
    return database;
  }

  List<Gateway> nodes() {
    return nodes;
  }

  /** In the order of the nodes. SQLite has none. */
  List<Relay> relays() {
    return relays;
  }

  Http anyNode(Random random) {
    return nodes.get(random.nextInt(nodes.size())).http();
  }

  Gateway nodeToKill(Random random) {
    return nodes.get(random.nextInt(nodes.size() - (sparesLastNode ? 1 : 0)));
  }

  void awaitWhole() {
    nodes.forEach(Gateway::awaitReady);
    if (nodes.size() > 1) {
      Cluster.awaitWhole(nodes);
    }
  }

  @Override
  public void close() {
    nodes.forEach(Gateway::close);
    relays.forEach(Relay::close);
    database.close();
    if (shape.engine != Engine.SQLITE) {
      database.server().close();
    }
  }

  /** The user has only the grants that Rowgate needs, so a read-only server holds it back. */
  private static Database startServer(Engine engine) {
    Server server =
        engine == Engine.MYSQL
            ? engine.dedicated(
                "--plugin-load-add=semisync_source.so",
                "--rpl-semi-sync-source-timeout=" + Fault.SLOW_COMMIT_MS,
                "--performance-schema=OFF")
            : engine.dedicated(
                "--rpl-semi-sync-master-wait-point=AFTER_SYNC",
                "--rpl-semi-sync-master-timeout=" + Fault.SLOW_COMMIT_MS);
    Database created = server.newDatabase();
    // The relay must see the bytes, and without TLS MySQL takes no password after a restart.
    return created.sql(
        """
        CREATE USER %1$s;
        GRANT SELECT, INSERT, UPDATE, DELETE ON %2$s.* TO %1$s;
        GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %1$s"""
            .formatted(USER, created.name()));
  }

  private Setup configure(Setup setup) {
    setup
        .jar(jar)
        .set("/cache/max_staleness_ms", MAX_STALENESS_MS)
        .jvm("-XX:+ExitOnOutOfMemoryError");
    if (shape.engine == Engine.SQLITE) {
      return setup;
    }
    Relay relay = new Relay(database.server().port());
    relays.add(relay);
    return setup
        .through(relay)
        .set("/datasources/0/mysql/user", USER)
        .set("/datasources/0/feed/enabled", true);
  }
}
