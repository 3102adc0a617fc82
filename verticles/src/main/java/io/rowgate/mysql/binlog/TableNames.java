package io.rowgate.mysql.binlog;

import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * Turns a table's name in the log into its name in the schema.
 *
 * @param foldsCase the server's {@code lower_case_table_names} is not zero
 */
record TableNames(String database, boolean foldsCase, Supplier<Schema> schema) {
  boolean isOwnDatabase(String name) {
    return foldsCase ? database.equalsIgnoreCase(name) : database.equals(name);
  }

  String resolve(String inDatabase, String table) {
    if (!isOwnDatabase(inDatabase)) {
      return SideEffects.foreignName(inDatabase, table);
    }
    return foldsCase
        ? schema.get().tableNames().stream()
            .filter(table::equalsIgnoreCase)
            .findFirst()
            .orElse(table.toLowerCase(Locale.ROOT))
        : table;
  }
}
