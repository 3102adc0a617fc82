package io.rowgate.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

final class RingTest {
  private final JsonObject cases;

  RingTest() throws IOException {
    try (var in = RingTest.class.getResourceAsStream("/ring.json")) {
      cases = new JsonObject(Buffer.buffer(in.readAllBytes()));
    }
  }

  @Test
  void pointsLieWhereTheVectorsSay() {
    assertThat(objects("points"))
        .isNotEmpty()
        .allSatisfy(c -> assertThat(point(c).position()).isEqualTo(c.getLong("hash")));
  }

  @Test
  void keysBelongToTheNodesThatTheVectorsName() {
    Ring ring = Ring.of(cases.getJsonArray("nodes").stream().map(String::valueOf).toList());
    assertThat(objects("keys"))
        .isNotEmpty()
        .allSatisfy(
            key -> {
              long position =
                  Ring.hash(
                      key.getInteger("attempt"),
                      key.getString("datasource"),
                      key.getString("table"),
                      key.getString("column"),
                      key.getString("value"));
              assertThat(position).isEqualTo(key.getLong("hash"));
              assertThat(ring.owner(position)).isEqualTo(key.getString("owner"));
            });
  }

  @Test
  void theSmallerNodeWinsATie() {
    Ring ring = new Ring(objects("points").stream().map(RingTest::point).toList());
    JsonObject tie = cases.getJsonObject("tie");
    assertThat(ring.owner(tie.getLong("hash"))).isEqualTo(tie.getString("winner"));
    assertThat(ring.owner(tie.getLong("hash") - 1)).isEqualTo(tie.getString("winner"));
  }

  private List<JsonObject> objects(String name) {
    return cases.getJsonArray(name).stream().map(JsonObject.class::cast).toList();
  }

  private static Ring.Point point(JsonObject point) {
    return Ring.Point.of(point.getString("node_id"), point.getInteger("index"));
  }
}
