package io.rowgate.e2e.bench;

import io.vertx.core.Future;

/** How a push server is subscribed to and published through. */
enum Channel {
  /** An event is a committed insert. */
  ROWGATE {
    @Override
    void subscribe(Streams streams, int count, int rooms) {
      String all = "/events?tables=notes";
      streams.subscribe(
          count, i -> rooms == 1 ? all : all + "&filter=room:" + i % rooms, Streams.READY);
    }

    @Override
    Future<?> publish(Streams streams, long room, long score) {
      return streams.post(
          "/api/v1/insert", "{\"table\":\"notes\",\"values\":{" + members(room, score) + "}}");
    }
  },

  /** An event is the text that Rowgate would send, posted ready-made. */
  NCHAN {
    @Override
    void subscribe(Streams streams, int count, int rooms) {
      streams.subscribe(count, i -> "/subscribe?room=" + i % rooms, ": hi");
    }

    @Override
    Future<?> publish(Streams streams, long room, long score) {
      String event =
          """
          {"event_type":"insert","datasource":"main","table":"notes","key":{"id":%d},\
          "old_value":null,"new_value":{"id":%d,%s},"ts_ms":%d}"""
              .formatted(score, score, members(room, score), System.currentTimeMillis());
      return streams.post("/publish?room=" + room, event);
    }
  };

  /** Spreads subscribers evenly over the rooms. */
  abstract void subscribe(Streams streams, int count, int rooms);

  abstract Future<?> publish(Streams streams, long room, long score);

  private static String members(long room, long score) {
    return "\"room\":" + room + ",\"note\":\"The kettle is on again.\",\"score\":" + score;
  }
}
