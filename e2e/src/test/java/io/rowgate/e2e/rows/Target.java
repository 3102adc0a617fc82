package io.rowgate.e2e.rows;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowgate.e2e.kit.Database;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Reply;
import java.util.Locale;

/** One database behind a gateway, in one way of caching. Requests name it as their datasource. */
record Target(Database database, Caching caching, Gateway gateway) {
  enum Caching {
    UNCACHED,
    /** The default: SQLite is watched, and a server's binlog is followed. */
    CACHED,
    /** Only the gateway's own invalidation keeps this cache true: no feed can cover for it. */
    SOLE_WRITER;

    String datasourceName(Engine engine) {
      return (engine + "_" + this).toLowerCase(Locale.ROOT);
    }
  }

  Engine engine() {
    return database.engine();
  }

  String name() {
    return caching.datasourceName(engine());
  }

  Reply api(String operation, String body) {
    var request = (ObjectNode) Json.of(body);
    return gateway.api(operation, request.put("datasource", name()).toString());
  }

  /** A select by one key column; the value is relaxed JSON. */
  Reply select(String table, String column, Object value) {
    return api("select", "{table:'%s',%s}".formatted(table, where(column, value)));
  }

  /** An update by one key column; {@code changes} are members such as {@code set:{n:1}}. */
  Reply update(String table, String column, Object value, String changes) {
    return api("update", "{table:'%s',%s,%s}".formatted(table, where(column, value), changes));
  }

  double cacheHits() {
    return gateway.metric("cache_hits_total", "pool=" + name());
  }

  private static String where(String column, Object value) {
    return "where:{column:'%s',value:%s}".formatted(column, value);
  }

  @Override
  public String toString() {
    return name();
  }
}
