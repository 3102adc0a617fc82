package io.rowgate.sqlite;

import io.rowgate.schema.Column;
import io.rowgate.schema.EngineDetail;
import org.jspecify.annotations.Nullable;

/**
 * What SQLite's dialect needs to know about a table.
 *
 * @param rowId its rowid, where it has one that is not also a column
 * @param replaces whether a conflict may silently remove another row
 */
record SqliteTable(@Nullable Column rowId, boolean replaces) implements EngineDetail {}
