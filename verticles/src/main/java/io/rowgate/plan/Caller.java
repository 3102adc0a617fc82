package io.rowgate.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Who is asking. This is the one decision point for access to tables, rows and columns. */
public interface Caller {
  /** A co-deployed verticle, or any client of a gateway that has no credentials. */
  Caller TRUSTED = open -> open;

  /**
   * The table as this caller sees it, or null if it has no grant on it. It is asked for every
   * request, so it must be quick. {@code open} stays the same instance until its table changes.
   */
  @Nullable TableView view(TableView open);

  /**
   * Why a table that this caller is granted has no {@link #view}, or takes none of its writes; null
   * if they are not granted.
   */
  default @Nullable String whyClosed(TableView open) {
    return null;
  }

  /** Whether a table of this name would be granted, so that it may learn that there is none. */
  default boolean isGranted(String datasource, String table) {
    return true;
  }

  /** Whether it would be granted reads of a table of this name, in some shape. */
  default boolean isGrantedRead(String datasource, String table) {
    return true;
  }

  /** The foreign keys of one of its views that could name a row outside its rules. */
  default List<Reference> references(TableView view, Catalog catalog) {
    return List.of();
  }
}
