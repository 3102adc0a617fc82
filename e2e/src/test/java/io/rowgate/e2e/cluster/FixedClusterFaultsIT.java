package io.rowgate.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Cluster;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Setup;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class FixedClusterFaultsIT {
  @Test
  void noReadIsStaleAndNoWriteLostOrDoubledWhateverHappensToANode() {
    try (Database database = HistoryLoad.database(Engine.anyServer());
        Cluster cluster = Cluster.fixed(database, 3, FixedClusterFaultsIT::shortBlacklist);
        HistoryLoad load = new HistoryLoad(cluster, database)) {
      load.awaitSteadyState();
      assertThat(cluster.metric("redirects_total")).isZero();

      Gateway killed = cluster.node(0);
      killed.kill();
      awaitBlacklisted(killed, cluster.node(1), cluster.node(2));
      load.awaitProgress();
      killed.restart();
      load.awaitSteadyState();
      killed.process().await(() -> killed.metric("cache_flush_total", "reason=rejoin") > 0);

      Gateway paused = cluster.node(1);
      paused.process().pause();
      awaitBlacklisted(paused, cluster.node(0), cluster.node(2));
      load.awaitProgress();
      paused.process().resume();
      load.awaitSteadyState();

      Setup fourth = shortBlacklist(Cluster.node(database, 3));
      List<Gateway> old = cluster.nodes();
      Cluster.fix(Stream.concat(old.stream().map(Gateway::setup), Stream.of(fourth)).toList(), 2);
      cluster.add(fourth);
      for (Gateway node : old) {
        node.restart();
        load.awaitProgress();
      }
      load.awaitSteadyState();
      double redirects = cluster.metric("redirects_total");
      load.awaitProgress();
      assertThat(cluster.metric("redirects_total")).isEqualTo(redirects);
      load.check();
    }
  }

  private static Setup shortBlacklist(Setup setup) {
    return setup.set("/cache/ttl_ms", 2000).set("/cache/blacklist_ttl_ms", 2000);
  }

  private static void awaitBlacklisted(Gateway absent, Gateway... witnesses) {
    String expected = "[\"" + Cluster.id(absent.setup()) + "\"]";
    for (Gateway witness : witnesses) {
      witness
          .process()
          .await(() -> Cluster.topology(witness).path("blacklist").toString().equals(expected));
    }
  }
}
