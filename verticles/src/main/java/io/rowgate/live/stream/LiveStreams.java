package io.rowgate.live.stream;

import io.rowgate.codecs.Heap;
import io.rowgate.codecs.JsonOut;
import io.rowgate.codecs.LiveRequest;
import io.rowgate.live.LiveQueries;
import io.rowgate.loop.Turns;
import io.vertx.core.Context;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The streams of live results on one event loop, which take turns at one buffer. Writes get smaller
 * as unsent bytes pile up. Only that loop may call it, except where a method says otherwise.
 */
public final class LiveStreams {
  private static final int UNSENT_BUDGET = Heap.scaled(8 << 20);
  private static final int LARGEST_WRITE = 64 * 1024;
  private static final int SMALLEST_WRITE = 4 * 1024;

  /** How long a write may be stuck while others wait for the memory that its stream holds. */
  private static final int CROWDED_TIMEOUT_SECONDS = 2;

  private final LiveQueries live;
  private final Context context;
  private final int timeoutSeconds;
  private final Set<LiveStream> open = new HashSet<>();
  private final Set<LiveStream> deferred = new LinkedHashSet<>();
  private final Queue<LiveStream> awake = new ConcurrentLinkedQueue<>();
  private final Turns turns;
  private final LargeEvents large = new LargeEvents();
  private final JsonOut buffer = new JsonOut(2 * LARGEST_WRITE + SMALLEST_WRITE);
  private final long ticker;
  private int quota;
  private int seconds;
  private long unsent;

  /**
   * @param sendTimeoutMs for how long a write may be stuck
   */
  public LiveStreams(LiveQueries live, Context context, int sendTimeoutMs) {
    this.live = live;
    this.context = context;
    turns = new Turns(context, this::turn, () -> !awake.isEmpty());
    timeoutSeconds = Math.max(1, sendTimeoutMs / 1000);
    ticker = context.owner().setPeriodic(1000, timer -> tick());
  }

  /**
   * @throws io.rowgate.codecs.RowgateException as {@link LiveQueries#subscribe}
   */
  public LiveStream open(LiveRequest request, LiveStream.Requester requester) {
    LiveStream stream = new LiveStream(this, live, request, requester);
    open.add(stream);
    return stream;
  }

  /** Ends every stream. */
  public void close() {
    context.owner().cancelTimer(ticker);
    List.copyOf(open).forEach(LiveStream::end);
  }

  /** A coarse clock. */
  int seconds() {
    return seconds;
  }

  JsonOut startWrite() {
    quota =
        (int) Math.max(SMALLEST_WRITE, (UNSENT_BUDGET - unsent) * LARGEST_WRITE / UNSENT_BUDGET);
    return buffer.reset();
  }

  JsonOut buffer() {
    return buffer;
  }

  /** About the size of the present write. */
  int quota() {
    return quota;
  }

  LargeEvents large() {
    return large;
  }

  void release(LargeEvents.Members members) {
    large.release(members);
    if (!large.isFull()) {
      deferred.forEach(LiveStream::wake);
      deferred.clear();
    }
  }

  /** It is woken once there is room for a large event. */
  void defer(LiveStream stream) {
    deferred.add(stream);
  }

  void countUnsent(int bytes) {
    unsent += bytes;
  }

  void closed(LiveStream stream, int itsUnsent) {
    open.remove(stream);
    deferred.remove(stream);
    unsent -= itsUnsent;
  }

  /** Any thread may call this. */
  void enqueue(LiveStream stream) {
    awake.add(stream);
    turns.signal();
  }

  private void turn() {
    for (LiveStream stream; !turns.isOver() && (stream = awake.poll()) != null; ) {
      stream.queued.set(false);
      stream.serve();
    }
  }

  private void tick() {
    seconds++;
    boolean crowded = !deferred.isEmpty() || live.isCrowded();
    int timeout = crowded ? Math.min(timeoutSeconds, CROWDED_TIMEOUT_SECONDS) : timeoutSeconds;
    List.copyOf(open).forEach(stream -> stream.tick(timeout));
  }
}
