package io.rowgate.sql;

import org.jspecify.annotations.Nullable;

/** The database no longer has the shape that a plan was made for. Nothing was written. */
public final class SchemaChanged extends RuntimeException {
  public SchemaChanged(@Nullable Throwable cause) {
    super("The table's definition has changed", cause, false, false);
  }
}
