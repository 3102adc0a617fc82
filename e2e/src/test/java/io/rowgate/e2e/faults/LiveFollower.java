package io.rowgate.e2e.faults;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.faults.Findings.Kind;
import io.rowgate.e2e.kit.Unchecked;
import io.rowgate.e2e.queries.Dice;
import io.rowgate.e2e.queries.LiveStream;
import io.rowgate.e2e.queries.Viewer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** A subscriber of {@code /live}, on a thread of its own. It opens one stream after another. */
final class LiveFollower implements AutoCloseable {
  record Subscription(Viewer viewer, List<JsonNode> queries, int port, LiveStream stream) {}

  private final Rig rig;
  private final Viewer viewer;
  private final Supplier<List<JsonNode>> nextQueries;
  private final Dice dice;
  private final Findings findings;
  private final List<Subscription> subscriptions = new CopyOnWriteArrayList<>();
  private final Thread thread = new Thread(this::follow, "live follower");
  private volatile int meanStayMs;
  private volatile boolean closed;

  /**
   * @param meanStayMs after about how long it drops a stream; 0 for never
   */
  LiveFollower(
      Rig rig,
      Viewer viewer,
      Supplier<List<JsonNode>> nextQueries,
      int meanStayMs,
      Dice dice,
      Findings findings) {
    this.rig = rig;
    this.viewer = viewer;
    this.nextQueries = nextQueries;
    this.meanStayMs = meanStayMs;
    this.dice = dice;
    this.findings = findings;
    thread.setDaemon(true);
    thread.start();
  }

  /** The latest is last. */
  List<Subscription> subscriptions() {
    return List.copyOf(subscriptions);
  }

  /** From now on it drops no stream. */
  void stay() {
    meanStayMs = 0;
  }

  @Override
  public void close() {
    closed = true;
    Unchecked.run(thread::join);
  }

  private void follow() {
    while (!closed) {
      var node = viewer.at(rig.anyNode(dice.random()));
      List<JsonNode> queries = nextQueries.get();
      try (LiveStream stream = LiveStream.of(node, queries, dice.percent(50))) {
        if (stream.status() == 200) {
          subscriptions.add(new Subscription(viewer, queries, node.port(), stream));
        }
        long leaveAt = Clock.now() + 1000L * dice.between(meanStayMs / 2, meanStayMs * 3 / 2);
        while (stream.isOpen() && !closed && (meanStayMs == 0 || Clock.now() < leaveAt)) {
          Clock.sleep(10);
        }
        if (stream.status() != 503) {
          stream
              .faults()
              .forEach(
                  fault -> findings.add(Kind.WRONG_ANSWER, "/live of " + queries + ": " + fault));
        }
      } catch (IllegalStateException unreachable) {
        findings.count("subscriptions cut short", 1);
      }
      Clock.sleep(40);
    }
  }
}
