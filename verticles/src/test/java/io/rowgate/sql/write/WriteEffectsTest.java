package io.rowgate.sql.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.codecs.Row;
import io.rowgate.schema.Column;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class WriteEffectsTest {

  @Test
  void onlyChangesThatStandCountTowardsTheLimit() {
    Column body = new Column("body", 0, ValueType.TEXT, Set.of(), new NoDetail());
    Table table = new Table("notes", List.of(body), List.of(), true, new NoDetail());
    Schema schema = new Schema(List.of(table), new SideEffects(List.of(), List.of()));
    WriteEffects effects = new WriteEffects(schema, any -> false, any -> false, true);
    Row.Builder builder = new Row.Builder();
    builder.cell().text("x".repeat(1 << 20));
    Row row = builder.build();

    for (int i = 0; i < 20; i++) {
      effects.written(table, null, row);
    }
    assertThat(effects.changes()).last().isInstanceOf(OwnChange.Unknown.class);
    effects.undoTo(0);
    effects.written(table, null, row);

    assertThat(effects.changes()).singleElement().isInstanceOf(OwnChange.WrittenRow.class);
  }
}
