package io.rowgate.sql.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.codecs.Row;
import io.rowgate.schema.Column;
import io.rowgate.schema.Key;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class WriteEffectsTest {

  private final List<Column> body =
      List.of(new Column("body", 0, ValueType.TEXT, Set.of(), new NoDetail()));
  private final Table table =
      new Table("notes", body, List.of(new Key(body, true, List.of(""))), true, new NoDetail());
  private final Schema schema = new Schema(List.of(table), new SideEffects(List.of(), List.of()));
  private final WriteEffects effects = new WriteEffects(schema, any -> true, any -> false, true);
  private final Row row = rowOfOneMib();

  @Test
  void theSideEffectsOfManyStatementsShareOneLimit() throws SQLException {
    effects.captureWith(
        new RowCapture() {
          @Override
          public void start() {}

          @Override
          public Captured finish(Table written, Set<String> reach) {
            return new Captured(
                List.of(new OwnChange.WrittenRow(table, row, null)), true, Set.of());
          }
        });

    for (int i = 0; i < 50; i++) {
      effects.endWrite(table, Set.of("notes"), null, null, true);
    }

    assertThat(effects.touchedRows().size()).isBetween(1, 16);
    assertThat(effects.touchedTables()).containsExactly("notes");
    assertThat(effects.changes().size()).isBetween(2, 16);
    assertThat(effects.changes()).last().isInstanceOf(OwnChange.Unknown.class);
  }

  @Test
  void onlyChangesThatStandCountTowardsTheLimit() {
    for (int i = 0; i < 20; i++) {
      effects.written(table, null, row);
    }
    assertThat(effects.changes()).last().isInstanceOf(OwnChange.Unknown.class);
    effects.undoTo(0);
    effects.written(table, null, row);

    assertThat(effects.changes()).singleElement().isInstanceOf(OwnChange.WrittenRow.class);
  }

  private static Row rowOfOneMib() {
    Row.Builder builder = new Row.Builder();
    builder.cell().text("x".repeat(1 << 20));
    return builder.build();
  }
}
