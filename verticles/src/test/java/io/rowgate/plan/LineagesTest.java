package io.rowgate.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.config.ProtectedColumns;
import io.rowgate.schema.Column;
import io.rowgate.schema.NoDetail;
import io.rowgate.schema.Schema;
import io.rowgate.schema.SideEffects;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

final class LineagesTest {
  private static final Table FIRST = table("first", "id", "name", "secret");

  private final Lineages lineages = new Lineages(new ProtectedColumns(Set.of("secret"), Set.of()));

  @Test
  void aRotatedTableKeepsItsFirstNameButNotAllSince() {
    follow(FIRST);
    for (int day = 0; day < 100; day++) {
      Table table = table("day" + day, "id", "name", "secret");
      follow(table);
      assertThat(lineages.of(table).originals())
          .contains("first")
          .hasSizeLessThanOrEqualTo(Lineages.LONGEST_HISTORY + 1);
    }
    Table renamed = table("last", "id", "name", "other");
    follow(renamed);
    assertThat(lineages.of(renamed).relatives())
        .contains(new Lineage.Relative("first", "secret", true));
  }

  @Test
  void ofManyDroppedTablesTheOldestAreForgottenUnlessTheyStillProtect() {
    Table copy = table("copied_new", "id", "name", "secret");
    follow(FIRST);
    follow(
        FIRST,
        table("plain", "id", "name", "secret"),
        table("copied", "id", "name", "secret"),
        table("altered", "id", "name", "secret"),
        copy);
    follow(table("altered", "id", "name", "other"), copy);
    follow(copy);
    List<Table> many = new ArrayList<>(List.of(copy));
    for (int i = 0; i < Lineages.MOST_GONE; i++) {
      many.add(table("t" + i, "id", "name", "secret"));
    }
    follow(many.toArray(Table[]::new));
    follow(copy);

    assertThat(List.of("plain", "first", "copied", "altered"))
        .filteredOn(name -> !lineages.of(table(name, "id", "name", "other")).relatives().isEmpty())
        .containsExactly("first", "copied", "altered");
  }

  private void follow(Table... tables) {
    lineages.follow(new Schema(List.of(tables), new SideEffects(List.of(), List.of())));
    List.of(tables).forEach(lineages::of);
  }

  private static Table table(String name, String... columnNames) {
    List<Column> columns = new ArrayList<>();
    for (String column : columnNames) {
      columns.add(new Column(column, columns.size(), ValueType.TEXT, Set.of(), new NoDetail()));
    }
    return new Table(name, columns, List.of(), true, new NoDetail());
  }
}
