package io.rowgate.e2e.auth;

import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Setup;
import io.rowgate.e2e.kit.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A cached gateway on a database whose rows belong to tenants. Tests share one for each engine. */
record Tenants(Database database, Gateway gateway) {
  private static final Map<Engine, Tenants> RUNNING = new HashMap<>();

  private static final String SCHEMA =
      """
      CREATE TABLE notes(id %1$s, tenant %2$s, slug %2$s UNIQUE, n INT, margin INT, pin VARCHAR(20));
      CREATE TABLE counters(id INT PRIMARY KEY, org BIGINT, n INT);
      CREATE TABLE profiles(user_id INT PRIMARY KEY, name VARCHAR(20));
      CREATE TABLE renamed(id INT PRIMARY KEY, tenant VARCHAR(20));
      CREATE TABLE vault(id INT PRIMARY KEY, pin VARCHAR(20));
      CREATE TABLE costs(id INT PRIMARY KEY, margin INT);
      CREATE TABLE tickets(serial %1$s, code VARCHAR(20) NOT NULL UNIQUE);
      CREATE TABLE logins(id INT PRIMARY KEY, digest VARCHAR(20) NOT NULL);
      CREATE TABLE badges(id INT PRIMARY KEY, n INT, nonce INT NOT NULL DEFAULT 7 UNIQUE,
        CONSTRAINT under_nonce CHECK(n < nonce));
      CREATE TABLE derived(id INT PRIMARY KEY, n BIGINT, org BIGINT AS (n + 1) STORED);
      """;

  private static final String ROLES =
      """
      [{name:'member', read:['*'], write:['*'],
        rows:{'main.notes':{tenant:'tenant'}, 'main.renamed':{tenant:'tenant'},
              'main.counter*':{org:'app.org'}, 'main.derived':{org:'app.org'},
              'main.profiles':{user_id:'sub'}},
        hidden_columns:{'main.notes':['MARGIN'], 'main.costs':['margin'], 'main.tickets':['serial'],
                        '*':['digest','nonce']}},
       {name:'support', read:['main.notes']}]""";

  private static final String KEY = "the-key-that-may-do-everything";

  /** With the same rows each time. */
  static Tenants on(Engine engine) {
    Tenants tenants = RUNNING.computeIfAbsent(engine, Tenants::start);
    var operations = new ArrayList<String>();
    for (List<String> row : tenants.database.query("SELECT id FROM notes")) {
      operations.add("{op:'delete',table:'notes',where:{column:'id',value:" + row.get(0) + "}}");
    }
    List<String> owners =
        List.of("'acme'", "'zeta'", "'ACME'", "'acme '", "'acmé'", "null", "'acme'");
    for (int id = 1; id <= owners.size(); id++) {
      operations.add(
          "{op:'insert',table:'notes',values:{id:%d,tenant:%s,slug:'s%d',n:0,margin:777}}"
              .formatted(id, owners.get(id - 1), id));
    }
    tenants.admin().api("batch", "{operations:" + operations + "}").expect(200);
    return tenants;
  }

  static void stopAll() {
    for (Tenants tenants : RUNNING.values()) {
      tenants.gateway.close();
      tenants.database.close();
    }
    RUNNING.clear();
  }

  Http admin() {
    return gateway.http().bearer(KEY);
  }

  /** A member, unless the claims give another role. */
  Http holder(String claims) {
    return gateway.http().bearer(Tokens.of(claims));
  }

  Http acme() {
    return holder("{tenant:'acme'}");
  }

  private static Tenants start(Engine engine) {
    Database database = engine.newDatabase();
    if (engine == Engine.SQLITE) {
      database.sql(
          SCHEMA.formatted("INTEGER PRIMARY KEY", "TEXT COLLATE NOCASE"),
          "CREATE TABLE counters_replacing(id INT PRIMARY KEY ON CONFLICT REPLACE, org INT)",
          "CREATE TABLE counters_loose(id INTEGER PRIMARY KEY, org NUMERIC)");
    } else {
      database.sql(
          SCHEMA.formatted(
              "INT AUTO_INCREMENT PRIMARY KEY",
              "VARCHAR(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci"));
    }
    database.sql(
        "INSERT INTO counters VALUES(1,7,0),(2,0,0),(3,NULL,0),(4,1,0),(5,9007199254740993,0)",
        "INSERT INTO profiles VALUES(0,'root'),(42,'Ann'),(43,'Bob')");
    Setup setup =
        Gateway.on(database)
            .cached()
            .set("/datasources/0/hidden_columns", Json.of("{notes:['pin'], vault:['pin']}"))
            .set(
                "/auth/keys",
                Json.of("[{name:'all',key:'" + KEY + "',read:['*'],write:['*'],admin:true}]"))
            .set("/auth/roles", Json.of(ROLES))
            .set("/auth/jwt", Tokens.section("secret", Tokens.SECRET))
            .set("/auth/jwt/default_role", "member");
    return new Tenants(database, setup.start());
  }
}
