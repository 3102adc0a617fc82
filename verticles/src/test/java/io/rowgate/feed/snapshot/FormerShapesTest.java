package io.rowgate.feed.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.plan.TableView;
import io.rowgate.schema.Column;
import io.rowgate.schema.EngineDetail;
import io.rowgate.schema.Table;
import io.rowgate.schema.ValueType;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class FormerShapesTest {
  private record NoDetail() implements EngineDetail {}

  private static final TableView NARROW = view(1);

  private final FormerShapes former = new FormerShapes(2L * view(1).table().heapBytes(), 2);

  @Test
  void theOldestShapesGoFirstAndTheirNamesLater() {
    List<String> names = List.of("a", "b", "c", "d", "e");
    List.of("a", "b", "c", "b", "d", "e").forEach(name -> former.add(name, NARROW));

    assertThat(names.stream().filter(name -> !former.of(name).isEmpty())).containsExactly("d", "e");
    assertThat(names.stream().filter(former::hasForgotten)).containsExactly("b", "c");
  }

  @Test
  void aWideTableCountsByItsColumns() {
    former.add("wide", view(100));

    assertThat(former.of("wide")).isEmpty();
    assertThat(former.hasForgotten("wide")).isTrue();
  }

  @Test
  void aTableThatKeepsChangingLosesItsOldestShapes() {
    FormerShapes roomy = new FormerShapes(Long.MAX_VALUE, 2);
    IntStream.rangeClosed(1, 32).forEach(width -> roomy.add("t", view(width)));
    assertThat(roomy.hasForgotten("t")).isFalse();

    roomy.add("t", view(33));

    assertThat(roomy.of("t")).hasSize(32).allMatch(view -> view.columns().size() > 1);
    assertThat(roomy.hasForgotten("t")).isTrue();
  }

  private static TableView view(int width) {
    List<Column> columns =
        IntStream.range(0, width)
            .mapToObj(i -> new Column("c" + i, i, ValueType.TEXT, Set.of(), new NoDetail()))
            .toList();
    Table table = new Table("t", columns, List.of(), true, new NoDetail());
    return new TableView("db", table, true, new TableView.Rights(true, false, Set.of(), List.of()));
  }
}
