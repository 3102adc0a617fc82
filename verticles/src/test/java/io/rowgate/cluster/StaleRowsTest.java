package io.rowgate.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.cache.Invalidation;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.RowName;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class StaleRowsTest {

  private final Table written = keyedBy("id", ValueType.TEXT);

  @Test
  void aPeerNamesTheRowInItsOwnSchema() {
    Table theirs = keyedBy("id", ValueType.TEXT);
    assertThat(send("7", theirs))
        .isEqualTo(new Invalidation(List.of(new RowName(theirs, "7")), Set.of(), Set.of()));
  }

  @Test
  void aPeerThatKnowsAnotherKeyDropsTheTable() {
    assertThat(send("7", keyedBy("id", ValueType.INTEGER)).tables()).containsExactly("t");
    assertThat(send("7", keyedBy("code", ValueType.TEXT)).tables()).containsExactly("t");
  }

  @Test
  void rowsBeyondTheSizeLimitBecomeTheirTable() {
    assertThat(send("7".repeat(300_000), written))
        .isEqualTo(new Invalidation(List.of(), Set.of("t"), Set.of()));
  }

  @Test
  void aRowWithoutANameIsNotTakenForItsTable() {
    Invalidation sent = new Invalidation(List.of(), Set.of(), Set.of("t"));
    assertThat(send(sent, written)).isEqualTo(sent);
  }

  private Invalidation send(Object identity, Table theirs) {
    var rows = List.of(new RowName(written, identity));
    return send(new Invalidation(rows, Set.of(), Set.of()), theirs);
  }

  private static Invalidation send(Invalidation sent, Table theirs) {
    Schema schema = new Schema(List.of(theirs), new SideEffects(List.of(), List.of()));
    return StaleRows.decode(new StaleRows("main", sent).encode(), name -> schema).invalidation();
  }

  private static Table keyedBy(String name, ValueType type) {
    List<Column> columns = List.of(new Column(name, 0, type, Set.of(), new NoDetail()));
    List<Key> keys = List.of(new Key(columns, true, List.of("")));
    return new Table("t", columns, keys, true, new NoDetail());
  }
}
