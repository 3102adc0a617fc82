package io.rowgate.e2e.faults;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.faults.Findings.Kind;
import io.rowgate.e2e.kit.Events;
import io.rowgate.e2e.kit.Http;
import io.rowgate.e2e.kit.Unchecked;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/**
 * A subscriber that records what it gets, on a thread of its own. It resumes on any node when its
 * stream ends, and may end it itself after any event.
 */
final class Follower implements AutoCloseable {
  /**
   * @param filter absent for all rows
   */
  record Interest(List<Table> tables, Row filter, boolean snapshot, String options) {
    Interest(List<Table> tables, Row filter, boolean snapshot) {
      this(tables, filter, snapshot, "");
    }

    String query() {
      return "tables="
          + tables.stream().map(Table::name).collect(Collectors.joining(","))
          + filter.values().entrySet().stream()
              .map(cell -> "&filter=" + cell.getKey() + ":" + cell.getValue())
              .collect(Collectors.joining())
          + (snapshot ? "&snapshot=true" : "")
          + options;
    }
  }

  record Received(long at, int port, String id, JsonNode event) {
    @Override
    public String toString() {
      return "%s (id %s, at %s from port %d)".formatted(event, id, Clock.show(at), port);
    }
  }

  private final Rig rig;
  private final Interest interest;
  private final int meanEvents;
  private final Random random;
  private final Ledger ledger;
  private final Findings findings;
  private final List<Received> received = Collections.synchronizedList(new ArrayList<>());
  private final Thread thread = new Thread(this::follow, "follower");
  private volatile boolean closed;
  private String lastId;

  /**
   * @param meanEvents after about how many events it drops a connection
   */
  Follower(Rig rig, Interest interest, int meanEvents, Random random, Ledger ledger) {
    this.rig = rig;
    this.interest = interest;
    this.meanEvents = meanEvents;
    this.random = random;
    this.ledger = ledger;
    findings = ledger.findings();
    thread.setDaemon(true);
    thread.start();
  }

  Interest interest() {
    return interest;
  }

  List<Received> received() {
    return new ArrayList<>(received);
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    Unchecked.run(thread::join);
  }

  private void follow() {
    while (!closed) {
      long began = Clock.now();
      try {
        // Now and then it stays away for long enough to miss several transactions.
        Clock.sleep(lastId == null ? 10 : random.nextInt(8) == 0 ? 200 : 20);
        while (ledger.keepsLeaversAway()) {
          Clock.sleep(10);
        }
        Http node = rig.anyNode(random);
        take(lastId == null ? node : node.header("Last-Event-ID", lastId));
      } catch (IllegalStateException unreachableOrClosed) {
        findings.count("subscriptions cut short", closed ? 0 : 1);
      } catch (AssertionError | IllegalArgumentException e) {
        if (!ledger.isOfDroppedTable(String.valueOf(e.getMessage()), began)) {
          findings.add(Kind.WRONG_ANSWER, "/events?" + interest.query() + ": " + e.getMessage());
        }
      }
    }
  }

  private void take(Http node) {
    try (Events events = node.events(interest.query())) {
      findings.count("subscriptions", 1);
      findings.count(
          "subscriptions from the middle of a snapshot",
          lastId != null && lastId.startsWith("4.") ? 1 : 0);
      // A narrow filter may match nothing during a long outage. What is missing is judged later.
      for (Events.Event event; (event = events.pollWhileAlive()) != null; ) {
        received.add(new Received(Clock.now(), node.port(), event.id(), event.json()));
        lastId = events.lastId();
        if (random.nextInt(meanEvents) == 0) {
          return;
        }
      }
    }
  }
}
