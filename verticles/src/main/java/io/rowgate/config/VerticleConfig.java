package io.rowgate.config;

import io.rowgate.codecs.JsonIn;
import io.rowgate.codecs.JsonOut;
import io.vertx.core.json.JsonObject;
import java.util.Map;

/** One entry of {@code verticles}: a user's own verticle, deployed beside the gateway. */
public record VerticleConfig(String className, int instances, JsonObject config) {
  static VerticleConfig read(Section section) {
    Object config = section.raw("config");
    if (config != null && !(config instanceof Map)) {
      section.problem("config", "must be an object");
    }
    return new VerticleConfig(
        section.requiredString("class"),
        section.integer("instances", 1, 1, 1024),
        config instanceof Map
            ? JsonIn.toJsonObject(new JsonOut().value(config))
            : new JsonObject());
  }
}
