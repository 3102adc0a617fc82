package io.rowgate.e2e.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.http.HttpHeaders;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * One connection to {@code /events}, which never reconnects. It reads a little ahead of the test
 * and no further, so a test that stops taking events is a slow subscriber.
 */
public final class Events implements AutoCloseable {
  private static final int PATIENCE_SECONDS = 30;
  private static final Event END = new Event("", "");

  /** An event; its text is empty if it is a keep-alive with an id. */
  public record Event(String id, String text) {
    public JsonNode json() {
      return Json.parse(text);
    }

    public String type() {
      return json().path("event_type").asText();
    }

    /** Checks the members that {@code pattern} has, as in {@code "{table:'t',key:{id:1}}"}. */
    public Event expect(String type, String pattern) {
      JsonNode json = json();
      boolean same = json.path("event_type").asText().equals(type);
      for (var member : Json.of(pattern).properties()) {
        same &= Json.same(member.getValue(), json.path(member.getKey()));
      }
      if (!same) {
        throw new AssertionError("Expected " + type + " " + pattern + " but got " + text);
      }
      return this;
    }
  }

  private final HttpResponse<InputStream> response;
  private final BlockingQueue<Event> arrived = new ArrayBlockingQueue<>(1024);
  private final Thread reader = new Thread(this::read, "events");
  private volatile boolean cut;
  private String lastId;
  private boolean showsStatus;

  Events(HttpResponse<InputStream> response) {
    this.response = response;
    if (response.statusCode() != 200) {
      String body = new String(Unchecked.get(response.body()::readAllBytes), UTF_8);
      throw new AssertionError("The stream was refused: " + body);
    }
    reader.setDaemon(true);
    reader.start();
  }

  public HttpHeaders headers() {
    return response.headers();
  }

  /** The id that an EventSource would resume from, had it got just what the test has taken. */
  public String lastId() {
    return lastId;
  }

  /** Whether the connection was lost before the server had finished its response. */
  public boolean wasCut() {
    return cut;
  }

  /** Takes the {@code ready} that a stream without a snapshot begins with. */
  public Events ready() {
    expect("ready", "{}");
    return this;
  }

  /** Gives {@code status} events too from now on, as a listener for that name would get them. */
  public Events withStatus() {
    showsStatus = true;
    return this;
  }

  /** The next event; null if the stream has ended. */
  public Event poll() {
    return take(event -> !event.text.isEmpty());
  }

  public Event next() {
    Event event = poll();
    if (event == null) {
      throw new AssertionError("The stream has ended");
    }
    return event;
  }

  /** The next event must be this; see {@link Event#expect}. */
  public Event expect(String type, String pattern) {
    return next().expect(type, pattern);
  }

  /** The events up to and with the first that passes the test. */
  public List<Event> until(Predicate<Event> isLast) {
    var events = new ArrayList<Event>();
    do {
      events.add(next());
    } while (!isLast.test(events.get(events.size() - 1)));
    return events;
  }

  public List<Event> until(String type) {
    return until(event -> event.type().equals(type));
  }

  /**
   * As {@link #poll}, for a stream that may have nothing but keep-alives for any length of time.
   */
  public Event pollWhileAlive() {
    Event event;
    do {
      event = take(any -> true);
    } while (event != null && event.text.isEmpty());
    return event;
  }

  /** Skips events up to a keep-alive, and gives its id. */
  public String keepAlive() {
    return take(event -> event.text.isEmpty()).id;
  }

  @Override
  public void close() {
    reader.interrupt();
    Unchecked.run(response.body()::close);
  }

  private Event take(Predicate<Event> wanted) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    while (true) {
      Event event =
          Unchecked.get(() -> arrived.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS));
      if (event == null) {
        throw new AssertionError("No event within " + PATIENCE_SECONDS + " s after id " + lastId);
      }
      if (event.equals(END)) {
        arrived.add(END);
        return null;
      }
      boolean status = event.id.isEmpty();
      lastId = status ? lastId : event.id;
      if ((showsStatus || !status) && wanted.test(event)) {
        return event;
      }
    }
  }

  private void read() {
    try {
      try {
        readFrames(new BufferedReader(new InputStreamReader(response.body(), UTF_8)));
      } catch (IOException e) {
        cut = true;
      }
      arrived.put(END);
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private void readFrames(BufferedReader lines) throws IOException, InterruptedException {
    String id = "";
    String data = "";
    boolean named = false;
    for (String line; (line = lines.readLine()) != null; ) {
      if (line.startsWith("id: ")) {
        id = line.substring("id: ".length());
      } else if (line.startsWith("data: ")) {
        data = line.substring("data: ".length());
      } else if (line.startsWith("event: ")) {
        named = true;
      } else if (line.isEmpty() && !(id + data).isEmpty()) {
        if (named != id.isEmpty()) {
          throw new IOException("An event has a name or an id, and not both: " + data);
        }
        named = false;
        arrived.put(new Event(id, data));
        id = "";
        data = "";
      }
    }
  }
}
