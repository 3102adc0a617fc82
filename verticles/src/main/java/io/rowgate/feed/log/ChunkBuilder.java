package io.rowgate.feed.log;

import io.rowgate.codecs.JsonOut;
import io.rowgate.codecs.Row;
import io.rowgate.feed.log.EventTemplate.RowEventType;
import io.rowgate.feed.source.Cascade;
import io.rowgate.feed.source.LogPosition;
import io.rowgate.feed.source.ResumeToken;
import io.rowgate.feed.source.StreamOffset;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Encodes entries into chunks, one after another, reusing its buffers. For one thread. */
public final class ChunkBuilder {
  private static final int MOST_ENTRIES = 1024;
  private static final int FULL_BYTES = 64 * 1024;

  private final Frames framing;
  private final JsonOut out = new JsonOut(FULL_BYTES + FULL_BYTES / 4);
  private final LogPosition[] positions = new LogPosition[MOST_ENTRIES];
  private final long[] ordinals = new long[MOST_ENTRIES];
  private final @Nullable Object[] subjects = new Object[MOST_ENTRIES];
  private final @Nullable RowEventType[] kinds = new RowEventType[MOST_ENTRIES];
  private final int[] frameEnds = new int[MOST_ENTRIES];
  private final int[] images = new int[MOST_ENTRIES];
  private int[] cellEdges = new int[1024];
  private final @Nullable ResumeToken[] tokens = new ResumeToken[MOST_ENTRIES];
  private @Nullable ResumeToken token;
  private int tokenBytes;
  private int subjectBytes;
  private int edges;
  private int size;

  public ChunkBuilder(String datasource) {
    framing = new Frames(datasource);
  }

  /** Sets that of the entries to come. */
  void token(@Nullable ResumeToken next) {
    token = next;
  }

  @Nullable ResumeToken token() {
    return token;
  }

  /** The chunk pays for a new template, since a log keeps it after its table is gone. */
  EventTemplate charged(EventTemplate template) {
    subjectBytes += template.table().heapBytes();
    return template;
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean isFull() {
    return size == MOST_ENTRIES || out.size() + subjectBytes >= FULL_BYTES;
  }

  void row(
      LogPosition position,
      long ordinal,
      long timeMillis,
      EventTemplate template,
      RowEventType kind,
      @Nullable Row before,
      @Nullable Row after) {
    framing.id(position, ordinal, token, out);
    add(position, ordinal, template, kind, data(timeMillis, template, kind, before, after));
  }

  /** An existing row, under any id. */
  public void snapshotRow(String id, long timeMillis, EventTemplate template, Row row) {
    Frames.id(id, out);
    int image = data(timeMillis, template, RowEventType.SNAPSHOT, null, row);
    add(StreamOffset.NOWHERE.position(), 0, template, RowEventType.SNAPSHOT, image);
  }

  /** Writes what follows a row's id, and gives the handle of its first image. */
  private int data(
      long timeMillis,
      EventTemplate template,
      RowEventType kind,
      @Nullable Row before,
      @Nullable Row after) {
    int image = edges;
    out.raw(template.head(kind));
    key(template, Objects.requireNonNull(after == null ? before : after));
    out.raw(EventTemplate.OLD_VALUE);
    image(template, before);
    out.raw(EventTemplate.NEW_VALUE);
    image(template, after);
    framing.end(timeMillis, out);
    return image;
  }

  void boundary(LogPosition position, long ordinal, @Nullable ResetEntry reset) {
    if (reset != null) {
      subjectBytes += reset.cascades().stream().mapToInt(Cascade::heapBytes).sum();
    }
    add(position, ordinal, reset, null, edges);
  }

  void unseenRow(LogPosition position, long ordinal) {
    add(position, ordinal, CascadeEntry.UNSEEN_ROW, null, edges);
  }

  void cascade(LogPosition position, long ordinal, CascadeEntry entry) {
    subjectBytes += entry.cascade().heapBytes();
    add(position, ordinal, entry, null, edges);
  }

  /**
   * @param first the number of the chunk's first entry
   * @param start the offset before that entry
   */
  public LogChunk build(long first, StreamOffset start) {
    LogChunk.Entries entries =
        new LogChunk.Entries(
            Arrays.copyOf(positions, size),
            Arrays.copyOf(ordinals, size),
            Arrays.copyOf(tokens, size),
            tokenBytes + subjectBytes,
            Arrays.copyOf(subjects, size),
            Arrays.copyOf(kinds, size),
            Arrays.copyOf(frameEnds, size),
            Arrays.copyOf(images, size));
    LogChunk chunk =
        new LogChunk(first, start, entries, out.toBytes(), Arrays.copyOf(cellEdges, edges));
    clear();
    return chunk;
  }

  public void clear() {
    size = 0;
    edges = 0;
    tokenBytes = 0;
    subjectBytes = 0;
    out.reset();
  }

  private void add(
      LogPosition position,
      long ordinal,
      @Nullable Object subject,
      @Nullable RowEventType kind,
      int image) {
    positions[size] = position;
    ordinals[size] = ordinal;
    tokens[size] = token;
    tokenBytes += token == null ? 0 : token.bytes();
    subjects[size] = subject;
    kinds[size] = kind;
    images[size] = image;
    frameEnds[size++] = out.size();
  }

  private void key(EventTemplate template, Row row) {
    char separator = '{';
    for (int cell : template.keyCells()) {
      byte[] opening = template.opening(cell);
      row.writeCell(cell, out.raw(separator).raw(opening, 1, opening.length - 1));
      separator = ',';
    }
    if (separator == '{') {
      out.raw(EventTemplate.NULL);
    } else {
      out.raw('}');
    }
  }

  private void image(EventTemplate template, @Nullable Row row) {
    if (row == null) {
      out.raw(EventTemplate.NULL);
      return;
    }
    int width = template.cells().length;
    if (edges + width >= cellEdges.length) {
      cellEdges = Arrays.copyOf(cellEdges, 2 * (edges + width));
    }
    cellEdges[edges++] = out.size();
    for (int cell = 0; cell < width; cell++) {
      row.writeCell(cell, out.raw(template.opening(cell)));
      cellEdges[edges++] = out.size();
    }
    out.raw('}');
  }
}
