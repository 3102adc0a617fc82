package io.rowgate.e2e.binlog;

import static io.rowgate.e2e.kit.Waits.soon;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Server;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * Soon after a rotation MariaDB logs a checkpoint. If a commit is then under way, the server is
 * wrong about how far it has committed. A wait for a missing replica makes that happen every other
 * time.
 */
final class RotationIT {
  private static final String HOLD =
      "SET GLOBAL rpl_semi_sync_master_timeout=%d, GLOBAL rpl_semi_sync_master_enabled=1";
  private static final String RELEASE = "SET GLOBAL rpl_semi_sync_master_enabled=0";
  private static final String ACK_WAITS = "Rpl_semi_sync_master_wait_sessions";
  private static final String WAIT_POINT = "--rpl-semi-sync-master-wait-point=AFTER_SYNC";

  @Test
  void aSnapshotWaitsForACommitThatACheckpointOvertook() {
    try (Server server = Engine.MARIADB.dedicated(WAIT_POINT);
        Scene scene = new Scene(server.newDatabase());
        Database other = server.database(scene.db.name())) {
      scene.table("t");
      soon()
          .until(
              () -> {
                other.sql(RELEASE, "UPDATE t SET a=10, b=b+1", HOLD.formatted(1500));
                var commit =
                    CompletableFuture.runAsync(
                        () -> scene.db.sql("FLUSH BINARY LOGS; UPDATE t SET a=11, b=0"));
                soon().until(() -> commit.isDone() || other.globalStatus(ACK_WAITS) > 0);
                boolean forced = claimsAll(other) && other.value("SELECT a FROM t").equals("10");
                try (Events events = scene.gateway.events("tables=t&snapshot=true")) {
                  events.expect("snapshot", "{new_value:{id:1,a:11,b:0}}");
                }
                commit.join();
                return forced;
              });
    }
  }

  @Test
  void anIdleServerWhoseLogEndsInACheckpointHoldsUpNothing() {
    try (Server server = Engine.MARIADB.dedicated(WAIT_POINT);
        Scene scene = new Scene(server.newDatabase())) {
      scene.table("t");
      Database db = scene.db;
      soon()
          .until(
              () -> {
                db.sql("UPDATE t SET b=b+1", HOLD.formatted(100));
                db.sql("FLUSH BINARY LOGS; UPDATE t SET b=0", RELEASE);
                return !claimsAll(db);
              });

      try (Events events = scene.gateway.events("tables=t&snapshot=true")) {
        events.expect("snapshot", "{new_value:{id:1,a:10,b:0}}");
      }
      scene.restartGateway();
      assertThat(scene.run("UPDATE t SET a=11")).containsExactly("t [1,10,0]>[1,11,0]");
    }
  }

  /** Whether the server says that it has committed all of its log. */
  private static boolean claimsAll(Database db) {
    return db.logHead().endsWith(":" + db.globalStatus("Binlog_snapshot_position"));
  }
}
