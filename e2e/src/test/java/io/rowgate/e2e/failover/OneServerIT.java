package io.rowgate.e2e.failover;

import static io.rowgate.e2e.kit.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Child;
import io.rowgate.e2e.kit.Cluster;
import io.rowgate.e2e.kit.Crowd;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Relay;
import io.rowgate.e2e.kit.Reply;
import io.rowgate.e2e.kit.Server;
import io.rowgate.e2e.kit.Setup;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A datasource follows its address, or its hosts, to one server at a time. */
class OneServerIT extends OnPair {
  @Test
  void aSwitchoverIsFollowedThoughTheOldConnectionsStayOpen() {
    // This user could go on writing to a read-only MariaDB.
    try (Gateway node = setup().set("/datasources/0/mysql/user", "root").start()) {
      awaitIncrement(node);
      awaitHit(node);

      pair.demote();
      soon().until(() -> !node.http().isReady());
      increment(node).expect("503 db_unavailable");
      read(node).expect("[[1]]");

      pair.awaitReplica();
      pair.promote();
      primary().sql("UPDATE t SET n=10");
      moveAddress();
      awaitRead(node).expect("[[10]]");
      awaitIncrement(node);
      awaitHit(node);
      awaitRead(node).expect("[[11]]");
      node.awaitReady();
      assertThat(pair.replica().value("SELECT n FROM t")).isEqualTo("1");
    }
  }

  @Test
  void aLateAnswerDoesNotMakeADemotedServerWritableAgain() {
    try (Gateway node = setup().start()) {
      var asked = address.holdReplyTo("SELECT (CONCAT(@@global.read_only");
      soon().until(asked::isDone);
      pair.demote();
      soon().until(() -> node.log().contains("has become read-only"));

      address.resume();
      // Each read of a demoted server waits for a new look at it.
      for (int i = 0; i < 3; i++) {
        awaitRead(node).expect("[[0]]");
      }
      assertThat(node.log()).doesNotContain("is writable");
    }
  }

  @Test
  void anAddressThatMovesIsFollowedThoughTheOldServerStaysWritable() {
    Setup uncachedByFeed = setup().set("/datasources/0/feed/enabled", false);
    try (Gateway node = uncachedByFeed.set("/datasources/0/sole_writer", true).start()) {
      awaitHit(node);
      pair.promote();
      primary().sql("UPDATE t SET n=10");
      moveAddress();
      soon().until(() -> read(node).body().contains("[[10]]"));
      awaitIncrement(node);
      assertThat(primary().value("SELECT n FROM t")).isEqualTo("11");
    }
  }

  @Test
  void aReplicaThatHasTakenTheAddressIsNotReadUntilItIsPromoted() {
    try (Gateway node = setup().start()) {
      pair.replica().sql("STOP REPLICA");
      awaitIncrement(node);
      address.leadTo(pair.replica().server().port());
      address.cut();
      soon().until(() -> node.log().contains("is still read-only"));
      read(node).expect("503 db_unavailable");
      assertThat(node.http().isReady()).isFalse();

      pair.replica().sql("START REPLICA");
      pair.switchOver();
      awaitIncrement(node);
      awaitRead(node).expect("[[2]]");
    }
  }

  @Test
  void anAddressThatDealsItsConnectionsReachesOnlyThePrimary() {
    try (Gateway node = setup().set("/cache/enabled", false).start()) {
      pair.stopReplicating();
      awaitIncrement(node);
      address.leadTo(pair.replica().server().port(), primary().server().port());
      Crowd.run(
          8,
          client -> {
            for (int i = 0; i < 10; i++) {
              for (Reply reply : List.of(increment(node), read(node))) {
                assertThat(reply.status()).as(reply.body()).isIn(200, 503);
                assertThat(reply.body()).doesNotContain("[[0]]");
              }
            }
          });
      awaitIncrement(node);
    }
  }

  @Test
  void aReplicaOnPurposeIsServedAndRefusesWrites() {
    address.leadTo(pair.replica().server().port());
    try (Gateway node = setup().start()) {
      awaitHit(node);
      increment(node).expect("403 read_only");
      primary().sql("UPDATE t SET n=5");
      soon().until(() -> awaitRead(node).rows().equals("[[5]]"));
      node.awaitReady();
    }
  }

  @Test
  void ofSeveralHostsTheWritableOneIsUsedAlsoWhenTheOtherHangs() {
    Setup setup = listing(pair.replica(), primary());
    assertThat(setup.check(0)).contains("is read-only", "is writable", "feed on");
    try (Gateway node = setup.start()) {
      awaitIncrement(node);
      pair.awaitReplica();
      Child hung = primary().server().process();
      hung.pause();
      try {
        pair.promote();
        soon().until(() -> node.log().contains("is on the server"));
        awaitIncrement(node);
        awaitHit(node);
        assertThat(primary().value("SELECT n FROM t")).isEqualTo("2");
      } finally {
        hung.resume();
      }

      // The old primary is back and writable, but behind.
      node.restart();
      awaitRead(node).expect("[[2]]");
      pair.replica().sql("UPDATE t SET n=77");
      node.stop();
      Gateway refused = setup.launch();
      assertThat(refused.process().awaitExit()).isEqualTo(1);
      assertThat(refused.log()).contains("both writable");

      pair.demote();
      pair.replica().sql("SET GLOBAL read_only=ON");
      assertThat(setup.check(1)).contains("none of mysql.hosts", "cannot start");
    }
  }

  @Test
  void aClusterNeverServesFromBothServers() {
    try (Relay other = new Relay(primary().server().port());
        Cluster cluster = new Cluster()) {
      List<Setup> setups =
          List.of(
              through(other, Cluster.node(primary(), 0)),
              through(address, Cluster.node(primary(), 1)));
      Cluster.fix(setups, 1);
      Gateway late = cluster.add(setups.get(0));
      Gateway early = cluster.add(setups.get(1));
      Cluster.awaitWhole(cluster.nodes());

      pair.switchOver();
      moveAddress();
      awaitIncrement(early);
      read(late).expect("503 db_unavailable");
      assertThat(late.http().isReady()).isFalse();
      soon().until(() -> Cluster.topology(early).path("blacklist").size() == 1);

      other.leadTo(primary().server().port());
      awaitIncrement(late);
      awaitRead(early).expect("[[2]]");
      early.restart();
      Cluster.awaitWhole(cluster.nodes());
      awaitRead(early).expect("[[2]]");
    }
  }

  @Test
  void aNodeOnACloneOfTheDiskIsRefused() {
    try (Server clone = primary().server().cloneDisk();
        Relay elsewhere = new Relay(clone.port());
        Cluster cluster = new Cluster()) {
      List<Setup> setups =
          List.of(
              through(address, Cluster.node(primary(), 0)),
              through(elsewhere, Cluster.node(primary(), 1)));
      Cluster.fix(setups, 1);
      Gateway first = cluster.add(setups.get(0));
      try (Gateway second = setups.get(1).launch()) {
        assertThat(second.process().awaitExit()).isEqualTo(1);
        assertThat(second.log()).contains("datasource 'main' is a different database");
      }
      awaitIncrement(first);
    }
  }

  @Test
  void aServerThatRefusesNamedLocksIsToldByItsIdentity() {
    address.rewriteRequests("GET_LOCK", "GET_NONE");
    try (Gateway node = setup().start()) {
      awaitHit(node);
      pair.switchOver();
      moveAddress();
      awaitIncrement(node);
      assertThat(primary().value("SELECT n FROM t")).isEqualTo("1");
    }
  }

  private Setup listing(Database... hosts) {
    return setup()
        .without("/datasources/0/mysql/host")
        .set(
            "/datasources/0/mysql/hosts",
            List.of(hosts).stream().map(host -> "127.0.0.1:" + host.server().port()).toList());
  }
}
