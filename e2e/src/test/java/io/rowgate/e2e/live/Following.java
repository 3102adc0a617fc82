package io.rowgate.e2e.live;

import static io.rowgate.e2e.kit.Waits.eventually;
import static io.rowgate.e2e.kit.Waits.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowgate.e2e.kit.Gateway;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.queries.LiveStream;
import java.util.List;
import java.util.function.Predicate;

/** A {@link LiveStream} that a test waits on. Queries are in the kit's relaxed JSON. */
final class Following implements AutoCloseable {
  private final Gateway gateway;
  private final JsonNode queries;
  private final LiveStream stream;
  private int taken;

  private Following(Gateway gateway, JsonNode queries, LiveStream stream) {
    this.gateway = gateway;
    this.queries = queries;
    this.stream = stream;
    assertThat(stream.status()).as("%s", stream.faults()).isEqualTo(200);
  }

  static Following get(Gateway gateway, String query, String parameters, String... headers) {
    JsonNode json = Json.of(query);
    Http client = gateway.http();
    for (int i = 0; i < headers.length; i += 2) {
      client = client.header(headers[i], headers[i + 1]);
    }
    return new Following(
        gateway, Json.object().set("query", json), LiveStream.get(client, json, parameters));
  }

  /** With patches. */
  static Following post(Gateway gateway, String queries) {
    JsonNode json = Json.of(queries);
    return new Following(gateway, json, LiveStream.post(gateway.http(), json, true));
  }

  static String pathOf(String query) {
    return LiveStream.pathOf(Json.of(query));
  }

  /** Waits until each result is what the database now gives. */
  Following agrees() {
    for (var query : queries.properties()) {
      ObjectNode fresh = ((ObjectNode) query.getValue().deepCopy()).put("fresh", true);
      ObjectNode expected =
          (ObjectNode) patiently(() -> gateway.api("query", fresh.toString())).expect(200).json();
      expected.retain("columns", "rows", "total");
      eventually(() -> assertThat(result(query.getKey())).as("%s", query).isEqualTo(expected));
    }
    return this;
  }

  JsonNode result(String name) {
    ObjectNode latest = (ObjectNode) stream.latest(name);
    return latest == null ? null : latest.deepCopy().retain("columns", "rows", "total");
  }

  long resultCount() {
    return queries.propertyStream().filter(query -> stream.latest(query.getKey()) != null).count();
  }

  /** Those that have not been taken. */
  List<JsonNode> events() {
    return stream.events().stream().skip(taken).toList();
  }

  /** Waits for an event, and forgets it and those before it. */
  JsonNode take(Predicate<JsonNode> wanted) {
    eventually(() -> assertThat(events()).anyMatch(wanted));
    List<JsonNode> events = events();
    JsonNode found = events.stream().filter(wanted).findFirst().orElseThrow();
    taken += events.indexOf(found) + 1;
    return found;
  }

  JsonNode status(boolean live) {
    return take(event -> event.has("live") && event.get("live").asBoolean() == live);
  }

  @Override
  public void close() {
    stream.close();
    assertThat(stream.faults()).isEmpty();
  }
}
