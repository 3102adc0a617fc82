package io.rowgate.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowgate.cache.Invalidation;
import io.rowgate.schema.Key;
import io.rowgate.schema.RowName;
import io.rowgate.schema.Schema;
import io.rowgate.schema.Table;
import io.vertx.core.buffer.Buffer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An {@link Invalidation} on its way to a peer, whose schema may be older or newer. */
record StaleRows(String datasource, Invalidation invalidation) {
  /** Rows past this size are named by their table alone. */
  private static final int MAX_BYTES = 256 << 10;

  byte[] encode() {
    Buffer out = Buffer.buffer();
    write(out, datasource);
    Set<String> tables = new HashSet<>(invalidation.tables());
    for (RowName row : invalidation.rows()) {
      Buffer name = Buffer.buffer();
      write(name, List.of(row.table().name(), keyShape(row.table(), row.key()), row.value()));
      if (out.length() + name.length() <= MAX_BYTES) {
        out.appendBuffer(name);
      } else {
        tables.add(row.table().name());
      }
    }
    tables.forEach(table -> write(out, table));
    return out.getBytes();
  }

  /**
   * @param schemas this node's, by datasource
   */
  static StaleRows decode(byte[] bytes, Function<String, @Nullable Schema> schemas) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    String datasource = (String) read(in);
    Schema schema = schemas.apply(datasource);
    List<RowName> rows = new ArrayList<>();
    Set<String> tables = new HashSet<>();
    while (schema != null && in.hasRemaining()) {
      Object item = read(in);
      if (item instanceof List<?> row) {
        Table table = schema.table((String) row.get(0));
        Key key = table == null ? null : keyOfShape(table, row.get(1));
        if (table != null && key != null) {
          rows.add(new RowName(table, key, row.get(2)));
        } else {
          tables.add((String) row.get(0));
        }
      } else {
        tables.add((String) item);
      }
    }
    return new StaleRows(datasource, new Invalidation(rows, tables));
  }

  private static @Nullable Key keyOfShape(Table table, Object shape) {
    return table.keys().stream()
        .filter(key -> keyShape(table, key).equals(shape))
        .findFirst()
        .orElse(null);
  }

  /** Equal on two nodes only if they agree on the key, and on whether it is the identity. */
  private static List<String> keyShape(Table table, Key key) {
    String role = key.equals(table.identity()) ? "" : "other ";
    return key.columns().stream().map(part -> role + part.type() + " " + part.name()).toList();
  }

  private static void write(Buffer out, Object value) {
    if (value instanceof List<?> parts) {
      out.appendByte((byte) '[').appendInt(parts.size());
      parts.forEach(part -> write(out, part));
    } else if (value instanceof ByteBuffer blob) {
      byte[] bytes = new byte[blob.capacity()];
      blob.get(0, bytes);
      out.appendByte((byte) 'X').appendInt(bytes.length).appendBytes(bytes);
    } else {
      byte[] text = value.toString().getBytes(UTF_8);
      out.appendByte((byte) tag(value)).appendInt(text.length).appendBytes(text);
    }
  }

  private static char tag(Object scalar) {
    if (scalar instanceof Long) {
      return 'L';
    } else if (scalar instanceof BigInteger) {
      return 'I';
    } else if (scalar instanceof BigDecimal) {
      return 'D';
    }
    return scalar instanceof Double ? 'R' : 'S';
  }

  private static Object read(ByteBuffer in) {
    byte tag = in.get();
    int length = in.getInt();
    if (tag == '[') {
      List<Object> parts = new ArrayList<>();
      while (parts.size() < length) {
        parts.add(read(in));
      }
      return parts;
    }
    byte[] bytes = new byte[Math.min(length, in.remaining())];
    in.get(bytes);
    String text = new String(bytes, UTF_8);
    return switch (tag) {
      case 'X' -> ByteBuffer.wrap(bytes);
      case 'L' -> Long.valueOf(text);
      case 'I' -> new BigInteger(text);
      case 'D' -> new BigDecimal(text);
      case 'R' -> Double.valueOf(text);
      default -> text;
    };
  }
}
