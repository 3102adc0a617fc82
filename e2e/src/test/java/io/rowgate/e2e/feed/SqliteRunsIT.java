package io.rowgate.e2e.feed;

import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Scratch;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes of one shape share their statements, and their events must still show what is stored. */
class SqliteRunsIT {
  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16le"})
  void eventsOfARunHoldTheStoredValues(String encoding) throws SQLException {
    // The encoding can be chosen only before the file has a page.
    String file = Scratch.folder("encoded").resolve("t.db").toString();
    try (var connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        var statement = connection.createStatement()) {
      statement.executeUpdate(
          """
                PRAGMA encoding='%s';
                CREATE TABLE t(id INTEGER PRIMARY KEY, s TEXT, n INT, x NUMERIC);
                INSERT INTO t VALUES(1, 'é', 1, 1), (2, '', 2, 2);
                """
              .formatted(encoding));
    }
    try (Gateway gateway =
            Gateway.on(Engine.SQLITE.newDatabase())
                .set("/datasources/0/sqlite/path", file)
                .start();
        Events events = gateway.events("tables=t")) {
      events.ready();

      updateBoth(gateway, "{s:'07',n:null}", "{s:'🐙',n:5}");
      events.expect(
          "update", "{old_value:{id:1,s:'é',n:1,x:1},new_value:{id:1,s:'07',n:null,x:1}}");
      events.expect("update", "{old_value:{id:2,s:'',n:2,x:2},new_value:{id:2,s:'🐙',n:5,x:2}}");

      updateBoth(gateway, "{x:'07'}", "{x:3.0}");
      events.expect("update", "{new_value:{id:1,s:'07',n:null,x:7}}");
      events.expect("update", "{new_value:{id:2,s:'🐙',n:5,x:3}}");
    }
  }

  private static void updateBoth(Gateway gateway, String first, String second) {
    String update = "{op:'update',table:'t',set:%s,where:{column:'id',value:%d}}";
    gateway
        .api(
            "batch",
            "{operations:[" + update.formatted(first, 1) + "," + update.formatted(second, 2) + "]}")
        .expect(200);
  }
}
