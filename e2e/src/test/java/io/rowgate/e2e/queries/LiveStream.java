package io.rowgate.e2e.queries;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Json;
import io.rowgate.e2e.kit.Unchecked;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One connection to {@code /live}. It applies patches, and keeps every result that it has had. */
public final class LiveStream implements AutoCloseable {
  /**
   * @param at by {@link System#nanoTime}
   */
  public record Result(long at, JsonNode json, boolean patched) {}

  private final List<String> names;
  private final boolean patches;
  private final HttpResponse<InputStream> response;
  private final List<List<Result>> results = new ArrayList<>();
  private final List<JsonNode> events = new ArrayList<>();
  private final List<String> faults = new ArrayList<>();
  private final Set<String> notLive = new HashSet<>();
  private final Thread reader = new Thread(this::read, "live");

  /** A lone query is sent with GET, if it fits a request line. */
  public static LiveStream of(Http node, List<JsonNode> queries, boolean patches) {
    String get = pathOf(queries.get(0)) + "&patch=" + patches;
    if (queries.size() == 1 && get.length() < 4000) {
      return new LiveStream(node.stream("GET", get, ""), List.of("query"), patches);
    }
    ObjectNode named = Json.object();
    queries.forEach(query -> named.set("q" + named.size(), query));
    return post(node, named, patches);
  }

  /** Without patches. */
  public static LiveStream get(Http node, JsonNode query, String parameters) {
    return new LiveStream(
        node.stream("GET", pathOf(query) + parameters, ""), List.of("query"), false);
  }

  public static LiveStream post(Http node, JsonNode named, boolean patches) {
    String body = Json.object().set("queries", named).toString();
    return new LiveStream(
        node.stream("POST", "/live?patch=" + patches, body),
        named.propertyStream().map(Map.Entry::getKey).toList(),
        patches);
  }

  public static String pathOf(JsonNode query) {
    return "/live?query=" + URLEncoder.encode(query.toString(), UTF_8);
  }

  private LiveStream(HttpResponse<InputStream> response, List<String> names, boolean patches) {
    this.response = response;
    this.names = names;
    this.patches = patches;
    names.forEach(name -> results.add(new ArrayList<>()));
    if (status() == 200) {
      reader.setDaemon(true);
      reader.start();
    } else {
      faults.add(new String(Unchecked.get(response.body()::readAllBytes), UTF_8));
    }
  }

  public int status() {
    return response.statusCode();
  }

  public boolean isOpen() {
    return reader.isAlive();
  }

  /** Its refusal, and events that break the protocol. */
  public synchronized List<String> faults() {
    return List.copyOf(faults);
  }

  public synchronized List<Result> results(int query) {
    return List.copyOf(results.get(query));
  }

  /** Whether it is live or not; null before the first. */
  public synchronized JsonNode latest(String name) {
    List<Result> its = results.get(names.indexOf(name));
    return its.isEmpty() ? null : its.get(its.size() - 1).json;
  }

  /** As they came. */
  public synchronized List<JsonNode> events() {
    return List.copyOf(events);
  }

  /** What a client would show as live; a missing node if nothing. */
  public synchronized JsonNode current(int query) {
    List<Result> its = results.get(query);
    return its.isEmpty() || notLive.contains("") || notLive.contains(names.get(query))
        ? Json.object().missingNode()
        : its.get(its.size() - 1).json;
  }

  synchronized boolean hadStatus() {
    return events.stream().anyMatch(event -> event.has("live"));
  }

  @Override
  public void close() {
    reader.interrupt();
    Unchecked.run(response.body()::close);
    Unchecked.run(reader::join);
  }

  private void read() {
    try (var lines = new BufferedReader(new InputStreamReader(response.body(), UTF_8))) {
      String name = "";
      String data = "";
      for (String line; (line = lines.readLine()) != null; ) {
        if (line.startsWith("event: ")) {
          name = line.substring("event: ".length());
        } else if (line.startsWith("data: ")) {
          data = line.substring("data: ".length());
        } else if (line.isEmpty() && !data.isEmpty()) {
          take(name, data);
          name = "";
          data = "";
        }
      }
    } catch (IOException cutOrClosed) {
      // Either ends the stream, which isOpen tells.
    }
  }

  private synchronized void take(String name, String data) {
    try {
      JsonNode event = Json.parse(data);
      events.add(event);
      String type = event.path("event_type").asText();
      String query = event.path("query").asText();
      require(name.equals(type.equals("status") ? type : ""), "only a status has a name");
      if (type.equals("status")) {

        notLive.remove(query);
        if (!event.get("live").booleanValue()) {
          notLive.add(query);
        }
        return;
      }
      List<Result> its = results.get(names.indexOf(query));
      boolean patch = !type.equals("result");
      require(!patch || (type.equals("patch") && patches && !its.isEmpty()), "a result is due");
      its.add(
          new Result(
              System.nanoTime(),
              patch ? patched(its.get(its.size() - 1).json, event) : event,
              patch));
    } catch (RuntimeException e) {
      faults.add(e + " in " + data);
    }
  }

  private static JsonNode patched(JsonNode before, JsonNode patch) {
    List<JsonNode> rows = new ArrayList<>(before.get("rows").valueStream().toList());
    for (JsonNode splice : patch.get("splices")) {
      int index = splice.get(0).intValue();
      rows.subList(index, index + splice.get(1).intValue()).clear();
      rows.addAll(index, splice.get(2).valueStream().toList());
    }
    ObjectNode after = Json.object().set("columns", before.get("columns"));
    ArrayNode array = after.putArray("rows");
    array.addAll(rows);
    return patch.has("total") ? after.set("total", patch.get("total")) : after;
  }

  private static void require(boolean condition, String rule) {
    if (!condition) {
      throw new IllegalArgumentException(rule);
    }
  }
}
