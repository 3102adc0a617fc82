package io.rowgate.e2e.auth;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Tokens;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Who hears of a table whose former shape is too large for a small heap to remember. */
final class ForgottenShapesIT {
  private static final String ROLES =
      """
      [{name:'member',read:['*'],rows:{'main.wide':{tenant:'tenant'}}},
       {name:'writer',read:['main.marks'],write:['*']}]""";

  @ParameterizedTest
  @MethodSource(Engine.ALL)
  void aTableThatClosesIsResetForItsReadersAlone(Engine engine) {
    String columns = IntStream.range(0, 1000).mapToObj(i -> "c" + i + " INT").collect(joining(","));
    try (Database database =
            engine
                .newDatabase()
                .sql(
                    "CREATE TABLE wide(id INT PRIMARY KEY, tenant INT, " + columns + ")",
                    "CREATE TABLE marks(id INT PRIMARY KEY)");
        Gateway gateway =
            Gateway.on(database)
                .jvm("-Xmx64m")
                .set("/auth/roles", Json.of(ROLES))
                .set("/auth/jwt", Tokens.section("secret", Tokens.SECRET))
                .start();
        Events reader = holder(gateway, "member").events("").ready();
        Events writer = holder(gateway, "writer").events("").ready()) {
      database.sql("ALTER TABLE wide RENAME COLUMN tenant TO other");
      reader.until(event -> event.json().path("tables").toString().contains("wide"));
      holder(gateway, "member").api("query", "{table:'wide'}").expect(403);

      holder(gateway, "writer").api("insert", "{table:'marks',values:{id:1}}").expect(201);
      assertThat(writer.until("insert").toString()).doesNotContain("wide");
    }
  }

  private static Http holder(Gateway gateway, String role) {
    return gateway.http().bearer(Tokens.of("{role:'" + role + "',tenant:1}"));
  }
}
