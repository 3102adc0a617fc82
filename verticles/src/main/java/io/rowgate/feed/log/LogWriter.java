package io.rowgate.feed.log;

import io.rowgate.codecs.Heap;
import io.rowgate.codecs.Row;
import io.rowgate.feed.log.ChangeLog.EntryIndex;
import io.rowgate.feed.log.EventTemplate.RowEventType;
import io.rowgate.feed.source.Cascade;
import io.rowgate.feed.source.ChangeSink;
import io.rowgate.feed.source.FeedTables;
import io.rowgate.feed.source.LogPosition;
import io.rowgate.feed.source.ResetReason;
import io.rowgate.feed.source.ResumeToken;
import io.rowgate.feed.source.StreamOffset;
import io.rowgate.schema.Table;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Turns a source's calls into the chunks of a log, on the source's thread. */
public class LogWriter implements ChangeSink {
  /** A change whose values are longer becomes a reset. */
  public static final int LARGEST_CHANGE_BYTES = Math.min(4 << 20, Heap.scaled(8 << 20));

  private static final int MOST_TEMPLATES = 4096;

  public final LongAdder rows = new LongAdder();
  public final LongAdder resets = new LongAdder();

  private final FeedTables tables;
  private final ChangeLog log;
  private final ChunkBuilder builder;
  private final Map<Table, EventTemplate> templates = new HashMap<>();
  private final Set<String> resetTables = new HashSet<>();
  private @Nullable Table lastTable;
  private @Nullable EventTemplate lastTemplate;
  private @Nullable LogPosition position;
  private final TransactionCascades cascades = new TransactionCascades();
  private long lastOrdinal;
  private long lastCascade;
  private long newRows;
  private @Nullable ResetReason resetReason;
  private boolean resetsAll;

  public LogWriter(FeedTables tables, ChangeLog log) {
    this.tables = tables;
    this.log = log;
    builder = new ChunkBuilder(tables.datasource());
  }

  @Override
  public void startAt(LogPosition start) {
    startAt(start, 0);
  }

  @Override
  public final void token(@Nullable ResumeToken token) {
    builder.token(token);
  }

  /** Inside a transaction, the boundary's token would not name the place. */
  public final void startAt(LogPosition boundary, long ordinal) {
    StreamOffset start = new StreamOffset(boundary, ordinal, ordinal == 0 ? builder.token() : null);
    builder.clear();
    takeReset(true);
    position = start.position();
    lastOrdinal = start.ordinal();
    lastCascade = 0;
    log.restartAt(start);
  }

  @Override
  public final void row(
      long ordinal, long timeMillis, Table table, @Nullable Row before, @Nullable Row after) {
    EventTemplate template = templateOf(table);
    if (template == null || ordinal <= lastOrdinal) {
      return;
    }
    if (bytesOf(before) + bytesOf(after) > LARGEST_CHANGE_BYTES) {
      reset(Set.of(table.name()), ResetReason.TOO_LARGE);
      return;
    }
    RowEventType kind =
        before == null
            ? RowEventType.INSERT
            : after == null ? RowEventType.DELETE : RowEventType.UPDATE;
    builder.row(position(), ordinal, timeMillis, template, kind, before, after);
    lastOrdinal = ordinal;
    newRows++;
    flushIfFull();
  }

  @Override
  public final void cascade(long ordinal, long timeMillis, Cascade cascade) {
    cascades.add(cascade);
    if (ordinal < lastOrdinal || ordinal == lastCascade) {
      return;
    }
    if (ordinal > lastOrdinal) {
      builder.unseenRow(position(), ordinal);
      lastOrdinal = ordinal;
      flushIfFull();
    }
    builder.cascade(position(), ordinal, new CascadeEntry(cascade, timeMillis));
    lastCascade = ordinal;
    flushIfFull();
  }

  @Override
  public final void reset(Collection<String> names, ResetReason reason) {
    if (!names.isEmpty()) {
      resetTables.addAll(names);
      resetReason = reason;
    }
    if (reason == ResetReason.SCHEMA_CHANGE) {
      // They would hold on to dropped tables and former shapes.
      templates.keySet().removeIf(table -> names.contains(table.name()));
    }
  }

  @Override
  public final void resetAll(ResetReason reason) {
    resetsAll = true;
    resetReason = reason;
  }

  @Override
  public final void commit(LogPosition end) {
    boolean moves = StreamOffset.compare(end, position()) > 0;
    if (moves) {
      position = end;
      lastOrdinal = 0;
      lastCascade = 0;
    }
    ResetEntry reset = takeReset(moves);
    if (moves || reset != null) {
      builder.boundary(position(), lastOrdinal, reset);
      flushIfFull();
    }
  }

  @Override
  public final void flush() {
    if (!takesChunks()) {
      builder.clear();
    } else if (!builder.isEmpty()) {
      EntryIndex tail = Objects.requireNonNull(log.tail());
      LogChunk chunk = builder.build(tail.next(), tail.offset());
      rows.add(newRows);
      newRows = 0;
      log.append(chunk, new EntryIndex(chunk.limit(), chunk.end(), tail.gaps()));
      appended(chunk);
    }
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  /** False once a catch-up reader has ended, while its source has yet to notice. */
  public boolean takesChunks() {
    return true;
  }

  /** Called after each chunk, where a catch-up reader may wait for its subscribers. */
  public void appended(LogChunk chunk) {}

  private void flushIfFull() {
    if (builder.isFull()) {
      flush();
    }
  }

  private @Nullable ResetEntry takeReset(boolean hasOwnPosition) {
    if (resetReason == null && cascades.isEmpty()) {
      return null;
    }
    ResetEntry reset =
        new ResetEntry(
            resetsAll ? null : Set.copyOf(resetTables),
            Objects.requireNonNullElse(resetReason, ResetReason.CASCADE),
            hasOwnPosition,
            cascades.take());
    resets.increment();
    resetTables.clear();
    resetsAll = false;
    resetReason = null;
    return reset;
  }

  /** Null for a table that is not exposed. */
  private @Nullable EventTemplate templateOf(Table table) {
    if (table != lastTable) {
      if (templates.size() > MOST_TEMPLATES) {
        templates.clear();
      }
      lastTable = table;
      lastTemplate =
          templates.computeIfAbsent(
              table,
              t ->
                  tables.view(t) == null
                      ? null
                      : builder.charged(new EventTemplate(tables.datasource(), t)));
    }
    return lastTemplate;
  }

  private LogPosition position() {
    return Objects.requireNonNull(position, "startAt comes first");
  }

  private static long bytesOf(@Nullable Row row) {
    return row == null ? 0 : row.bytes();
  }
}
