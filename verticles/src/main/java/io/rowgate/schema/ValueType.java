package io.rowgate.schema;

import java.util.Locale;

/** How a column's values look in JSON. */
public enum ValueType {
  INTEGER,
  REAL,
  DECIMAL,
  TEXT,
  BLOB,
  JSON,
  ANY;

  public String wireName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
