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

  private static final List<String> NO_NAME = List.of();

  byte[] encode() {
    Buffer out = Buffer.buffer();
    write(out, datasource);
    Set<String> tables = new HashSet<>(invalidation.tables());
    for (RowName row : invalidation.rows()) {
      Buffer name = Buffer.buffer();
      write(name, List.of(row.table().name(), shape(row.table()), row.identity()));
      if (out.length() + name.length() <= MAX_BYTES) {
        out.appendBuffer(name);
      } else {
        tables.add(row.table().name());
      }
    }
    invalidation.unnamed().forEach(table -> write(out, List.of(table, NO_NAME)));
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
    Invalidation stale = new Invalidation();
    while (schema != null && in.hasRemaining()) {
      Object item = read(in);
      if (item instanceof List<?> row) {
        addRow(stale, schema, row);
      } else {
        stale.tables().add((String) item);
      }
    }
    return new StaleRows(datasource, stale);
  }

  private static void addRow(Invalidation stale, Schema schema, List<?> row) {
    String name = (String) row.get(0);
    Table table = schema.table(name);
    if (row.get(1).equals(NO_NAME)) {
      stale.unnamed().add(name);
    } else if (table != null && row.get(1).equals(shape(table))) {
      stale.rows().add(new RowName(table, row.get(2)));
    } else {
      stale.tables().add(name);
    }
  }

  /** Equal on two nodes only if they agree on the table's identity. */
  private static List<String> shape(Table table) {
    Key identity = table.identity();
    return identity == null
        ? NO_NAME
        : identity.columns().stream().map(part -> part.type() + " " + part.name()).toList();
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
