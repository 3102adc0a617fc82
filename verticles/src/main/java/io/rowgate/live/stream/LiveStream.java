package io.rowgate.live.stream;

import io.rowgate.codecs.JsonOut;
import io.rowgate.codecs.LiveRequest;
import io.rowgate.codecs.SafeNumbers;
import io.rowgate.feed.stream.Outlet;
import io.rowgate.live.LiveQueries;
import io.rowgate.live.LiveStatus;
import io.rowgate.live.LiveSubscription;
import io.rowgate.live.Revision;
import io.rowgate.plan.Caller;
import io.vertx.core.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One stream of Server-Sent Events with live results. It has one write under way at a time, and
 * what changes meanwhile is sent as its latest state.
 */
public final class LiveStream implements LiveEvents {
  private static final int KEEP_ALIVE_SECONDS = 5;
  private static final String END = "}\n\n";

  /**
   * @param client equal for those who share one part of the budget for runs
   * @param showsTypes whether each result says its {@link Revision#types}
   */
  public record Requester(
      Caller caller, Object client, boolean patch, boolean safeNumbers, boolean showsTypes) {}

  final AtomicBoolean queued = new AtomicBoolean();
  private final LiveStreams streams;
  private final LiveClient client;
  private final boolean safeNumbers;
  private final boolean showsTypes;
  private @Nullable Outlet outlet;
  private LargeEvents.@Nullable Members large;
  private int largeSent;
  private int unsent;
  private int lastProgress;
  private boolean closed;

  LiveStream(LiveStreams streams, LiveQueries live, LiveRequest request, Requester requester) {
    this.streams = streams;
    safeNumbers = requester.safeNumbers;
    showsTypes = requester.showsTypes;
    lastProgress = streams.seconds();
    boolean patch = requester.patch || request.patch();
    client =
        new LiveClient(
            live,
            request,
            new LiveSubscription.Audience(requester.caller, requester.client, patch, this::wake));
  }

  /** To be called in the same turn as it was made, unless it is ended. */
  public void sendTo(Outlet opened) {
    outlet = opened;
  }

  /** Ends it after what has been written, or at once if that is stuck. */
  public void end() {
    if (closed) {
      return;
    }
    closed = true;
    client.close();
    if (outlet != null && unsent == 0 && large == null) {
      outlet.end();
    } else if (outlet != null) {
      outlet.abort();
    }
    releaseLarge();
    streams.closed(this, unsent);
  }

  /** Makes one write of what is new. */
  void serve() {
    if (closed || unsent > 0) {
      client.forgetDistantPatches();
      return;
    }
    JsonOut out = streams.startWrite();
    boolean finished = large == null && client.sendNews(this);
    out = safeNumbers ? SafeNumbers.inEvents(out) : out;
    LargeEvents.Members members = large;
    if (members != null) {
      int slice = Math.min(streams.quota(), members.json.length - largeSent);
      out.raw(members.json, largeSent, slice);
      largeSent += slice;
      if (largeSent == members.json.length) {
        out.ascii(END);
        releaseLarge();
      }
    }
    if (out.size() > 0) {
      write(out, !finished || members != null);
    } else if (!finished) {
      client.forgetDistantPatches();
      streams.defer(this);
    }
  }

  /**
   * @param timeoutSeconds for how long a write may be stuck
   */
  void tick(int timeoutSeconds) {
    int idle = streams.seconds() - lastProgress;
    if (unsent > 0 && idle > timeoutSeconds) {
      end();
    } else if (unsent == 0 && large == null && idle >= KEEP_ALIVE_SECONDS) {
      write(streams.startWrite().ascii(": keep-alive\n\n"), false);
    }
  }

  /** Any thread may call this. */
  void wake() {
    if (!queued.get() && queued.compareAndSet(false, true)) {
      streams.enqueue(this);
    }
  }

  @Override
  public boolean takes(long bytes) {
    int used = streams.buffer().size();
    return large == null
        && used < streams.quota()
        && (bytes <= streams.quota() || !streams.large().isFull());
  }

  @Override
  public long roomForPatches() {
    return Math.min(LiveClient.MOST_PATCH_BYTES, streams.quota());
  }

  @Override
  public void result(String query, Revision revision) {
    JsonOut out = open("result", query);
    if (showsTypes) {
      out.ascii("\"types\":").text(revision.types()).raw(',');
    }
    finish(revision, revision.bytes(), revision::writeMembers);
  }

  @Override
  public void patch(String query, byte[] members) {
    JsonOut out = open("patch", query);
    if (members.length <= streams.quota()) {
      out.raw(members).ascii(END);
    } else {
      finish(members, members.length, json -> json.raw(members));
    }
  }

  @Override
  public void status(@Nullable String query, @Nullable LiveStatus status) {
    LiveEvents.writeStatus(query, status, streams.buffer().ascii("event: status\ndata: "))
        .ascii("\n\n");
  }

  private JsonOut open(String type, String query) {
    return LiveEvents.open(type, query, streams.buffer().ascii("data: "));
  }

  private void finish(Object source, long bytes, Consumer<JsonOut> members) {
    if (bytes <= streams.quota()) {
      members.accept(streams.buffer());
      streams.buffer().ascii(END);
      return;
    }
    largeSent = 0;
    large =
        streams
            .large()
            .hold(
                source,
                safeNumbers,
                () -> {
                  JsonOut json = new JsonOut((int) bytes + 64);
                  members.accept(json);
                  return (safeNumbers ? SafeNumbers.inJson(json) : json).toBytes();
                });
  }

  /**
   * @param more whether it has something left for its next write
   */
  private void write(JsonOut out, boolean more) {
    lastProgress = streams.seconds();
    int bytes = out.size();
    Future<?> sent = outlet == null ? Future.succeededFuture() : outlet.write(out);
    if (closed) {
      return;
    } else if (sent.succeeded()) {
      if (more) {
        wake();
      }
      return;
    }
    unsent = bytes;
    streams.countUnsent(bytes);
    sent.onComplete(done -> sent(), failure -> end());
  }

  private void sent() {
    if (!closed) {
      streams.countUnsent(-unsent);
      unsent = 0;
      lastProgress = streams.seconds();
      wake();
    }
  }

  private void releaseLarge() {
    if (large != null) {
      streams.release(large);
      large = null;
    }
  }
}
