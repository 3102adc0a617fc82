package io.rowgate.feed.snapshot;

import io.rowgate.plan.TableView;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The shapes that tables had before they were changed or dropped. The table that changed longest
 * ago is forgotten first, and its name is kept for much longer. Any thread may use it.
 */
final class FormerShapes {
  /** The catalogue may be several changes ahead of the reset that a subscriber is reading. */
  private static final int SHAPES_PER_TABLE = 32;

  private final long mostBytes;
  private final int mostNames;
  private final Map<String, List<TableView>> shapes = new LinkedHashMap<>();
  private final Set<String> forgotten = new LinkedHashSet<>();
  private long bytes;

  FormerShapes(long mostBytes, int mostNames) {
    this.mostBytes = mostBytes;
    this.mostNames = mostNames;
  }

  synchronized List<TableView> of(String table) {
    return shapes.getOrDefault(table, List.of());
  }

  /** Whether the table had shapes for which there was no more room. */
  synchronized boolean hasForgotten(String table) {
    return forgotten.contains(table);
  }

  /** Adds the shape that a table has just lost. */
  synchronized void add(String table, TableView view) {
    List<TableView> older = of(table);
    if (older.size() == SHAPES_PER_TABLE) {
      noteForgotten(table);
    }
    List<TableView> views =
        Stream.concat(Stream.of(view), older.stream()).limit(SHAPES_PER_TABLE).toList();
    remove(table);
    shapes.put(table, views);
    bytes += bytesOf(views);
    while (bytes > mostBytes) {
      String eldest = shapes.keySet().iterator().next();
      remove(eldest);
      noteForgotten(eldest);
    }
  }

  private void noteForgotten(String table) {
    forgotten.remove(table);
    forgotten.add(table);
    if (forgotten.size() > mostNames) {
      forgotten.remove(forgotten.iterator().next());
    }
  }

  private void remove(String table) {
    bytes -= bytesOf(of(table));
    shapes.remove(table);
  }

  private static long bytesOf(List<TableView> views) {
    return views.stream().mapToLong(view -> view.table().heapBytes()).sum();
  }
}
