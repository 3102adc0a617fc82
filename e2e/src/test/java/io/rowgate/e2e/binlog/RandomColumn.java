package io.rowgate.e2e.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowgate.e2e.kit.Engine;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A column type drawn at random, and a source of SQL for its values; a lax session stores them. */
record RandomColumn(String type, Supplier<String> values) {
  private static final int[] CHARACTERS =
      "az09 \"\\\n\t\0\177'%~éñßŁЖΩשعก€–数据ﾃ한日本語\uFEFF🐙".codePoints().toArray();

  /** Draws columns and values for one server. */
  record Source(Random random, Engine engine, List<String> charsets) {
    RandomColumn next() {
      return switch (random.nextInt(12)) {
        case 0 -> integer();
        case 1 -> decimal();
        case 2 -> real();
        case 3, 4 -> temporal();
        case 5, 6, 7 -> text(pick(charsets));
        case 8 -> binary();
        case 9 -> labelled();
        case 10 -> engine == Engine.MYSQL ? new RandomColumn("JSON", () -> json(3)) : mariadb();
        default ->
            pick(
                List.of(
                    new RandomColumn("BIT(" + (1 + random.nextInt(64)) + ")", () -> "" + bits()),
                    new RandomColumn("YEAR", () -> "" + (1890 + random.nextInt(270))),
                    new RandomColumn("GEOMETRY", () -> "POINT(" + number() + "," + bits() + ")")));
      };
    }

    RandomColumn text(String charset) {
      int length = pick(List.of(1, 20, 70, 255));
      String type = pick(List.of("CHAR(%d)", "VARCHAR(%d)", "TINYTEXT", "TEXT", "LONGTEXT"));
      return new RandomColumn(
          type.formatted(length) + " CHARACTER SET " + charset, () -> string(length));
    }

    private RandomColumn integer() {
      return new RandomColumn(
          pick(List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT"))
              + pick(List.of("", " UNSIGNED", " ZEROFILL")),
          () -> random.nextInt(4) == 0 ? Long.toUnsignedString(-bits()) : sign() + bits());
    }

    private RandomColumn decimal() {
      int precision = 1 + random.nextInt(65);
      int scale = random.nextInt(Math.min(precision, 30) + 1);
      return new RandomColumn(
          "DECIMAL(%d,%d)".formatted(precision, scale),
          () -> sign() + "0" + digits(precision - scale) + "." + digits(scale) + "0");
    }

    private RandomColumn real() {
      return new RandomColumn(
          pick(List.of("FLOAT", "DOUBLE", "FLOAT(9,3)", "DOUBLE(20,4)")), this::number);
    }

    private RandomColumn temporal() {
      String scale = "(" + random.nextInt(7) + ")";
      return switch (random.nextInt(4)) {
        case 0 -> new RandomColumn("DATE", () -> "'" + date(0, 9999) + "'");
        case 1 -> new RandomColumn("TIME" + scale, () -> "'" + sign() + clock(839) + "'");
        case 2 -> new RandomColumn("DATETIME" + scale, () -> moment(0, 9999));
        default -> new RandomColumn("TIMESTAMP" + scale + " NULL", () -> moment(1965, 2040));
      };
    }

    private RandomColumn binary() {
      int length = pick(List.of(1, 16, 255));
      return new RandomColumn(
          pick(List.of("BINARY(%d)", "VARBINARY(%d0)", "BLOB", "MEDIUMBLOB")).formatted(length),
          () -> "X'" + hex(random.nextInt(length + 1)) + "'");
    }

    private RandomColumn labelled() {
      boolean set = random.nextBoolean();
      int count = pick(set ? List.of(3, 9, 20, 40, 64) : List.of(3, 300));
      List<String> endings = List.of("", "''s", "\\\\", "é", " x", "\\n.", "\"", "(", ")");
      String labels =
          IntStream.range(0, count)
              .mapToObj(i -> "'l" + i + pick(endings) + "'")
              .collect(Collectors.joining(","));
      return new RandomColumn(
          "%s(%s) CHARACTER SET %s"
              .formatted(set ? "SET" : "ENUM", labels, pick(List.of("utf8mb4", "latin1", "utf16"))),
          () -> "" + (set ? random.nextLong() >>> (64 - count) : random.nextInt(count + 1)));
    }

    private RandomColumn mariadb() {
      return pick(
          List.of(
              new RandomColumn("UUID", () -> "X'" + hex(16) + "'"),
              new RandomColumn("INET4", () -> "X'" + hex(4) + "'"),
              new RandomColumn("INET6", this::inet6),
              new RandomColumn("VARCHAR(300) COMPRESSED", () -> string(300)),
              new RandomColumn("BLOB COMPRESSED", () -> "REPEAT(" + string(9) + ",30)")));
    }

    private String inet6() {
      return Stream.generate(() -> pick(List.of("0000", "0000", "0000", "ffff", hex(2))))
          .limit(8)
          .collect(Collectors.joining("", "X'", "'"));
    }

    private String json(int depth) {
      List<String> parts = new ArrayList<>();
      boolean object = random.nextBoolean();
      for (int left = random.nextInt(5); left > 0; left--) {
        parts.add((object ? string(5) + "," : "") + member(depth));
      }
      return (object ? "JSON_OBJECT(" : "JSON_ARRAY(") + String.join(",", parts) + ")";
    }

    private String member(int depth) {
      return switch (random.nextInt(depth == 0 ? 9 : 12)) {
        case 0 -> pick(List.of("NULL", "TRUE", "FALSE", "18446744073709551615"));
        case 1 -> sign() + bits();
        case 2 -> number();
        case 3 -> string(200);
        case 4 -> sign() + "0" + digits(20) + ".0" + digits(10);
        case 5 -> "CAST(" + moment(1, 9999) + " AS " + pick(List.of("DATE)", "DATETIME(6))"));
        case 6 -> "CAST('" + sign() + clock(839) + "' AS TIME(6))";
        case 7 -> "X'" + hex(random.nextInt(90)) + "'";
        // Over 64 KB, a document has wider offsets.
        case 8 -> "REPEAT('x'," + pick(List.of(130, 130, 20_000, 70_000)) + ")";
        default -> json(depth - 1);
      };
    }

    private String string(int longest) {
      StringBuilder text = new StringBuilder();
      int choice = random.nextBoolean() ? 5 : CHARACTERS.length;
      for (int left = random.nextInt(longest + 1); left > 0; left--) {
        text.appendCodePoint(CHARACTERS[random.nextInt(choice)]);
      }
      byte[] bytes = text.toString().getBytes(UTF_8);
      return "CONVERT(X'" + HexFormat.of().formatHex(bytes) + "' USING utf8mb4)";
    }

    private String moment(int firstYear, int lastYear) {
      return "'" + date(firstYear, lastYear) + " " + clock(24) + "'";
    }

    private String date(int firstYear, int lastYear) {
      return "%04d-%02d-%02d"
          .formatted(
              random.nextInt(firstYear, lastYear + 1), random.nextInt(13), random.nextInt(32));
    }

    private String clock(int hours) {
      return random.nextInt(4) == 0
          ? "00:00:00.0" + digits(5)
          : "%02d:%02d:%02d.%s0"
              .formatted(random.nextInt(hours), random.nextInt(60), random.nextInt(60), digits(6));
    }

    private String number() {
      return sign() + bits() + "e" + random.nextInt(-40, 20);
    }

    private long bits() {
      return random.nextLong() >>> (1 + random.nextInt(63));
    }

    private String sign() {
      return random.nextBoolean() ? "-" : "";
    }

    /** Up to this many, with runs of zeros. */
    private String digits(int most) {
      int below = random.nextBoolean() ? 10 : 2;
      return random
          .ints(random.nextBoolean() ? most : random.nextInt(most + 1), 0, below)
          .mapToObj(Integer::toString)
          .collect(Collectors.joining());
    }

    /** Often with a tail of zeros or spaces, which the log may leave out. */
    private String hex(int length) {
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      byte tail = pick(List.of((byte) 0, (byte) ' '));
      for (int i = random.nextInt(length + 1) * 2; i < length; i++) {
        bytes[i] = tail;
      }
      return HexFormat.of().formatHex(bytes);
    }

    private <T> T pick(List<T> choices) {
      return choices.get(random.nextInt(choices.size()));
    }
  }
}
