package io.rowgate.e2e.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowgate.e2e.bench.Service.Running;
import java.util.function.Consumer;

/** One client that reads a whole table, again and again. */
final class WholeTable {
  private static final Table TABLE = Table.USERS;

  private WholeTable() {}

  static Workload bySnapshot() {
    return repeating(
        target -> {
          try (var streams = new Streams(target.port())) {
            streams.subscribe(
                1, i -> "/events?snapshot=true&tables=" + TABLE.name(), Streams.READY);
            streams.awaitEvents(TABLE.rows());
          }
        });
  }

  static Workload byPages() {
    return repeating(
        target -> {
          int rows = 0;
          String cursor = "";
          do {
            String body = "{table:'%s',limit:1000%s}".formatted(TABLE.name(), cursor);
            JsonNode page = target.http().api("query", body).expect(200).json();
            rows += page.path("rows").size();
            cursor = page.hasNonNull("next_cursor") ? ",cursor:" + page.get("next_cursor") : "";
          } while (!cursor.isEmpty());
          if (rows != TABLE.rows()) {
            throw new IllegalStateException("The pages held " + rows + " rows");
          }
        });
  }

  private static Workload repeating(Consumer<Running> read) {
    return target -> {
      target.site().filled(target.service().engine(), TABLE);
      return seconds -> {
        long rows = 0;
        long start = System.nanoTime();
        do {
          read.accept(target);
          rows += TABLE.rows();
        } while (System.nanoTime() - start < seconds * 1e9);
        return Sample.rate(rows, System.nanoTime() - start);
      };
    };
  }
}
