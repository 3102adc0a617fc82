package io.rowgate.e2e.kit;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.List;

/** Validation by JSON Schema 2020-12. */
public final class JsonSchemas {
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

  private JsonSchemas() {}

  public static List<String> violations(JsonNode schema, JsonNode value) {
    return REGISTRY.getSchema(schema).validate(value).stream().map(Object::toString).toList();
  }

  /** What keeps a value from being a schema itself. */
  public static List<String> violationsAsSchema(JsonNode schema) {
    var meta = SchemaLocation.of(SpecificationVersion.DRAFT_2020_12.getDialectId());
    return REGISTRY.getSchema(meta).validate(schema).stream().map(Object::toString).toList();
  }
}
