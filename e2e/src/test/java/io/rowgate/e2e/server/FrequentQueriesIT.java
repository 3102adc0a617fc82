package io.rowgate.e2e.server;

import static io.rowgate.e2e.kit.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A frequent query is prepared on the server, whose rows then come in binary. */
final class FrequentQueriesIT {
  private static final String TABLE =
      """
      SET sql_mode='ALLOW_INVALID_DATES';
      CREATE TABLE t(id INT PRIMARY KEY, a TINYINT, b TINYINT UNSIGNED, c SMALLINT, d MEDIUMINT,
        e INT(8) ZEROFILL, f BIGINT, g BIGINT UNSIGNED, y YEAR, bits BIT(64), m DECIMAL(30,4),
        day DATE, at0 DATETIME, at3 DATETIME(3), at6 TIMESTAMP(6) NULL, kind ENUM('z','a'),
        tags SET('x','y'), name VARCHAR(2200) CHARACTER SET latin1, raw VARBINARY(9));
      INSERT INTO t VALUES
        (1,-128,0,-32768,-8388608,0,-9223372036854775808,0,0,0,-0.0001,'0000-00-00',
          '0000-00-00 00:00:00','0001-01-01 00:00:00.001','0000-00-00 00:00:00','z','','',''),
        (2,127,255,32767,8388607,4294967295,9223372036854775807,18446744073709551615,2155,~0,
          99999999999999999999999999.9999,'9999-12-31','9999-12-31 23:59:59',
          '2024-02-30 00:00:00','2038-01-18 00:00:00.000001','a','x,y','é"',x'00ff'),
        (3,-1,128,-1,-1,7,-1,9223372036854775808,1901,1,0,'2024-00-00','2024-02-29 00:00:00',
          '2024-02-29 00:00:01.990','1971-01-01 01:02:03','a','y',REPEAT('x',2200),NULL);
      INSERT INTO t(id) VALUES(4)""";

  @ParameterizedTest
  @MethodSource(Engine.SERVERS)
  void rowsAndCursorsStayTheSame(Engine engine) {
    try (Database database = engine.newDatabase().sql(TABLE);
        Gateway gateway = Gateway.on(database).set("/datasources/0/pool_size", 1).start()) {
      for (String order : List.of("at3", "kind", "id")) {
        List<JsonNode> asText = pages(gateway, order);
        awaitPrepared(database, () -> page(gateway, order, 1));
        assertThat(pages(gateway, order)).isEqualTo(asText);
      }
      for (String order : List.of("g", "b", "id")) {
        List<JsonNode> asText = walk(gateway, order);
        assertThat(asText).hasSize(4);
        awaitPrepared(database, () -> pageAfter(gateway, order, asText.get(1)));
        assertThat(walk(gateway, order)).isEqualTo(asText);
      }
      List<JsonNode> byKey = rows(gateway);
      awaitPrepared(database, () -> row(gateway, 1));
      assertThat(rows(gateway)).isEqualTo(byKey);

      database.sql("UPDATE t SET c=5 WHERE id=1; ALTER TABLE t MODIFY c DOUBLE");
      for (JsonNode reply : List.of(row(gateway, 1), page(gateway, "id", 1))) {
        assertThat(reply.at("/rows/0/3").isNumber()).isTrue();
        assertThat(reply.at("/rows/0/3").asDouble()).isEqualTo(5);
      }
    }
  }

  private static void awaitPrepared(Database database, Runnable read) {
    eventually(
        () -> {
          for (int i = 0; i < 200; i++) {
            read.run();
          }
          long before = executions(database);
          read.run();
          assertThat(executions(database)).isGreaterThan(before);
        });
  }

  private static long executions(Database database) {
    return database.globalStatus("Com_stmt_execute");
  }

  /** The last two keys find nothing, and the very last is past the column's range. */
  private static List<JsonNode> rows(Gateway gateway) {
    return Stream.of(1L, 2L, 3L, 4L, 5L, (1L << 32) + 1).map(id -> row(gateway, id)).toList();
  }

  private static JsonNode row(Gateway gateway, long id) {
    String select = "{table:'t',fresh:true,where:{column:'id',value:%d}}";
    return gateway.api("select", select.formatted(id)).expect(200).json();
  }

  /** Each row is the last of one page, so that its values are in a cursor. */
  private static List<JsonNode> pages(Gateway gateway, String order) {
    return List.of(1, 2, 3, 4).stream().map(limit -> page(gateway, order, limit)).toList();
  }

  /** All rows, one to a page. */
  private static List<JsonNode> walk(Gateway gateway, String order) {
    return Stream.iterate(
            page(gateway, order, 1),
            Objects::nonNull,
            last -> last.get("next_cursor").isNull() ? null : pageAfter(gateway, order, last))
        .toList();
  }

  private static JsonNode pageAfter(Gateway gateway, String order, JsonNode last) {
    return query(gateway, order, "limit:1,cursor:" + last.get("next_cursor"));
  }

  private static JsonNode page(Gateway gateway, String order, int limit) {
    return query(gateway, order, "limit:" + limit);
  }

  private static JsonNode query(Gateway gateway, String order, String rest) {
    String query = "{table:'t',where:[{column:'id',op:'>',value:0}],order_by:[{column:'%s'}],%s}";
    return gateway.api("query", query.formatted(order, rest)).expect(200).json();
  }
}
