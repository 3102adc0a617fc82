package io.rowgate.codecs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import net.jqwik.api.Assume;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class JsonValuesTest {
  private static Object readBack(JsonOut out) {
    return JsonIn.read(out.array(), 0, out.size());
  }

  @Property(seed = "1")
  void textReadsBackAndStaysOnOneLine(@ForAll String text) {
    Assume.that(Text.isWellFormed(text));
    byte[] utf8 = text.getBytes(UTF_8);
    JsonOut out = new JsonOut(4).utf8(utf8, 0, utf8.length);

    assertThat(readBack(out)).isEqualTo(text);
    assertThat(out.toString())
        .doesNotContain("\n", "\r")
        .isEqualTo(new JsonOut().text(text).toString());
  }

  @Example
  void everyByteIsEscapedAtEveryPlace() {
    for (int place = 0; place < 20; place++) {
      for (int value = 0; value < 256; value++) {
        byte[] bytes = "x".repeat(21).getBytes(UTF_8);
        bytes[1 + place] = (byte) value;
        assertThat(new JsonOut().utf8(bytes, 1, 20).toBytes())
            .isEqualTo(new JsonOut().text(new String(bytes, 1, 20, UTF_8)).toBytes());
      }
    }
  }

  @Property(seed = "2")
  void realsReadBackBitForBit(@ForAll long bits) {
    double real = Double.longBitsToDouble(bits);
    Assume.that(!Double.isNaN(real));

    assertThat((Double) ((Number) readBack(new JsonOut().real(real))).doubleValue())
        .isEqualTo((Double) real);
  }

  @Property(seed = "3")
  void cellsOfARowReadBack(@ForAll @Size(min = 1, max = 40) List<Long> numbers) {
    Row.Builder builder = new Row.Builder();
    numbers.forEach(number -> builder.cell().integer(number));
    Row row = builder.build();

    for (int i = 0; i < numbers.size(); i++) {
      assertThat(row.value(i)).isEqualTo(numbers.get(i));
    }
  }

  @Example
  void realsAreShortestAndDecimalsPlain() {
    assertThat(new JsonOut().real(Double.parseDouble("2e23")).toString()).isEqualTo("2.0E23");
    assertThat(new JsonOut().singleReal(0.1f).toString()).isEqualTo("0.1");
    assertThat(new JsonOut().decimal(new BigDecimal("0E-10")).toString()).isEqualTo("0.0000000000");
  }

  @Example
  void aProjectionKeepsOrderAndDuplicates() {
    Row.Builder builder = new Row.Builder();
    builder.cell().integer(7);
    builder.cell().text("a,b");
    builder.cell().nullValue();
    Projection projection = new Projection(List.of("c", "b", "b"), new int[] {2, 1, 1});
    JsonOut out = new JsonOut();

    new Reply.Selected("main", new Rows(projection, List.of(builder.build()))).writeTo(out);

    assertThat(out.toString())
        .isEqualTo(
            "{'datasource':'main','columns':['c','b','b'],'rows':[[null,'a,b','a,b']],'row_count':1}"
                .replace('\'', '"'));
  }
}
