package io.rowgate.openapi;

import io.rowgate.schema.Column;
import io.rowgate.schema.Column.Trait;
import io.rowgate.schema.ValueType;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;

/** The JSON that a column gives and takes. */
final class ValueSchemas {
  private ValueSchemas() {}

  static JsonObject read(Column column) {
    return schema(column, typesOf(column), column.is(Trait.NULLABLE));
  }

  static JsonObject written(Column column, boolean nullable) {
    List<String> types = typesOf(column);
    if (column.type() == ValueType.DECIMAL) {
      types.add("string");
    }
    if (column.is(Trait.BOOLEAN)) {
      types.add("boolean");
    }
    return schema(column, types, nullable);
  }

  private static List<String> typesOf(Column column) {
    return new ArrayList<>(
        switch (column.type()) {
          case INTEGER -> List.of("integer");
          case REAL, DECIMAL -> List.of("number");
          case TEXT, BLOB -> List.of("string");
          case ANY -> List.of("number", "string");
          case JSON -> List.of("object", "array", "string", "number", "boolean", "null");
        });
  }

  private static JsonObject schema(Column column, List<String> types, boolean nullable) {
    if (nullable && !types.contains("null")) {
      types.add("null");
    }
    JsonObject schema = JsonObject.of("type", types.size() == 1 ? types.get(0) : types);
    return switch (column.type()) {
      case INTEGER -> schema.put("format", column.is(Trait.UNSIGNED) ? "uint64" : "int64");
      case REAL -> schema.put("format", column.is(Trait.SINGLE_PRECISION) ? "float" : "double");
      case DECIMAL -> schema.put("format", "decimal");
      case BLOB -> schema.put("contentEncoding", "base64");
      case TEXT, JSON, ANY -> schema;
    };
  }
}
