package io.rowgate.schema;

import static io.rowgate.schema.SideEffects.Action.DELETE;
import static io.rowgate.schema.SideEffects.Action.NONE;
import static io.rowgate.schema.SideEffects.Action.UPDATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowgate.schema.SideEffects.Action;
import io.rowgate.schema.SideEffects.ForeignKey;
import java.util.List;
import org.junit.jupiter.api.Test;

class SideEffectsTest {
  private final SideEffects effects =
      new SideEffects(
          List.of(
              key("box", "shelf", DELETE, UPDATE),
              key("tag", "box", UPDATE, NONE),
              key("note", "tag", DELETE, UPDATE),
              key("loan", "shelf", NONE, NONE),
              key("tree", "tree", DELETE, NONE)),
          List.of(
              SideEffects.triggerMentioning(
                  "log",
                  "DELETE FROM \"Box\" WHERE shelf_id = 1",
                  List.of("box", "shelf", "log"))));

  @Test
  void aDeleteGoesAsFarAsItsCascades() {
    assertThat(effects.ofDelete("shelf")).containsExactly("box", "tag");
    assertThat(effects.ofDelete("tree")).containsExactly("tree");
  }

  @Test
  void anUpdateReachesOthersOnlyThroughAReferencedColumn() {
    assertThat(effects.ofUpdate("shelf", List.of("name"))).isEmpty();
    assertThat(effects.ofUpdate("shelf", List.of("id"))).containsExactly("box");
  }

  @Test
  void aTriggerReachesTheTablesItMentionsAndTheirChildren() {
    assertThat(effects.ofInsert("log")).containsExactly("box", "tag");
    assertThat(effects.ofInsert("shelf")).isEmpty();
  }

  private static ForeignKey key(String child, String parent, Action onDelete, Action onUpdate) {
    return new ForeignKey(
        child, List.of(parent + "_id"), parent, List.of("id"), onDelete, onUpdate);
  }
}
