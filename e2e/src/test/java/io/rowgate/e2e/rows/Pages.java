package io.rowgate.e2e.rows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowgate.e2e.kit.Engine;
import io.rowgate.e2e.kit.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/** Walks the pages of a query over a table that has an integer column {@code id}. */
final class Pages {
  private Pages() {}

  /** The ids of all pages. {@code order} is as in SQL: {@code a, b desc}. */
  static List<Integer> ids(Target target, String table, String order, int limit, Runnable between) {
    ObjectNode query = Json.object().put("table", table).put("limit", limit);
    query.putArray("columns").add("id");
    for (String term : order.split(", ", -1)) {
      query
          .withArrayProperty("order_by")
          .addObject()
          .put("column", term.replace(" desc", ""))
          .put("desc", term.endsWith(" desc"));
    }
    var ids = new ArrayList<Integer>();
    while (true) {
      JsonNode page = target.api("query", query.toString()).expect("200").json();
      page.get("rows").forEach(row -> ids.add(row.get(0).intValue()));
      assertThat(ids).doesNotHaveDuplicates();
      if (page.get("next_cursor").isNull()) {
        return ids;
      }
      assertThat(page.get("rows")).hasSize(limit);
      query.set("cursor", page.get("next_cursor"));
      between.run();
    }
  }

  /** Whatever the page size, each row comes once, in the order that the database gives. */
  static void checkOrder(Target target, String table, String order) {
    if (target.engine() != Engine.SQLITE) {
      target.database().sql("SET max_sort_length=8192");
    }
    var ranks = new HashMap<Integer, Integer>();
    target
        .database()
        .query("SELECT id, RANK() OVER (ORDER BY %s) FROM %s".formatted(order, table))
        .forEach(row -> ranks.put(Integer.valueOf(row.get(0)), Integer.valueOf(row.get(1))));

    List<Integer> whole = ids(target, table, order, 1000, () -> {});
    assertThat(whole).containsExactlyInAnyOrderElementsOf(ranks.keySet());
    assertThat(whole.stream().map(ranks::get).toList()).as("ranks of %s", whole).isSorted();
    assertThat(ids(target, table, order, 1, () -> {})).isEqualTo(whole);
    assertThat(ids(target, table, order, 3, () -> {})).isEqualTo(whole);
  }
}
