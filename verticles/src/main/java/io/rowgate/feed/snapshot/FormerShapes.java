package io.rowgate.feed.snapshot;

import io.rowgate.plan.TableView;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The shapes that tables had before they were changed or dropped. The table that changed longest
 * ago is forgotten first, and its name is kept for much longer. Any thread may use it.
 */
final class FormerShapes {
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

  synchronized void put(String table, List<TableView> views) {
    remove(table);
    shapes.put(table, views);
    bytes += bytesOf(views);
    while (bytes > mostBytes) {
      String eldest = shapes.keySet().iterator().next();
      remove(eldest);
      forgotten.remove(eldest);
      forgotten.add(eldest);
    }
    while (forgotten.size() > mostNames) {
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
