package io.rowgate.e2e.faults;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * @param keys the primary key first
 */
record Table(String name, List<List<String>> keys) {
  Row primaryKeyOf(Row row) {
    return row.only(keys.get(0));
  }

  /** Any of the row's keys, in any spelling. */
  Row anyKeyOf(Row row, Random random) {
    int key = random.nextInt(3) == 0 ? 0 : random.nextInt(keys.size());
    return respelled(row.only(keys.get(key)), random);
  }

  /** Few enough spellings that each of them gets cached. */
  static Row respelled(Row key, Random random) {
    var values = new LinkedHashMap<>(key.values());
    values.replaceAll(
        (column, value) ->
            value instanceof String text && random.nextInt(4) == 0
                ? text.toUpperCase(Locale.ROOT)
                : value);
    return new Row(values);
  }
}
