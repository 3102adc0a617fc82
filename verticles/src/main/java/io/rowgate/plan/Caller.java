package io.rowgate.plan;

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
}
