package io.rowgate.e2e.faults;

import io.rowgate.e2e.faults.Ledger.Family;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Makes up one writer's steps. No two of them give a row the same state. */
final class Steps {
  static final int TEAMS = 3;

  /** Each family has this many values to itself, of each numeric key. */
  private static final int VALUES = 3;

  private final Random random;
  private long version;

  Steps(Random random) {
    this.random = random;
  }

  /** A step that succeeds on the family as it was last acknowledged. */
  Step next(Family family) {
    version++;
    OwnedRow account = family.account();
    if (random.nextInt(4) == 0) {
      return ofGauge(family.gauge());
    } else if (!account.current().exists()) {
      return create(account, newAccount(account.family()));
    }
    return random.nextInt(10) < 3 ? ofNote(family) : ofAccount(family);
  }

  /** Gives an account that exists another primary key. */
  Step renumber(OwnedRow account) {
    long id = account.family() * VALUES + (account.current().number("id") + 1) % VALUES;
    return change(account, "update", Row.ABSENT.with("id", id).with("version", ++version));
  }

  /** Changes a row that exists, and none of its keys. */
  Step touch(OwnedRow row) {
    return change(row, "update", Row.ABSENT.with("version", ++version));
  }

  /** Inserts the row that this step has just left, and so cannot commit. */
  static Step duplicateOf(Step step) {
    return step.effects().entrySet().stream()
        .filter(effect -> effect.getValue().exists())
        .findFirst()
        .map(
            e ->
                new Step(
                    "insert", e.getKey().table(), Row.ABSENT, e.getValue(), Row.ABSENT, Map.of()))
        .orElseThrow();
  }

  private Step ofAccount(Family family) {
    OwnedRow account = family.account();
    Row other = newAccount(account.family());
    var columns = new ArrayList<>(List.of("version"));
    switch (random.nextInt(14)) {
      case 0 -> {
        return withNote(change(account, "delete", Row.ABSENT), family, Row.ABSENT);
      }
      case 1 -> {
        Row note = family.note().current().with("handle", other.values().get("handle"));
        Step rename = change(account, "update", other.only(List.of("version", "handle")));
        return withNote(rename, family, note);
      }
      case 2 -> {
        Row next = account.current().with("version", version);
        Row key = account.table().primaryKeyOf(next);
        return new Step("upsert", account.table(), key, next, Row.ABSENT, Map.of(account, next));
      }
      case 3 -> columns.add("id");
      case 4, 5 -> columns.add("code");
      case 6, 7 -> columns.add("team");
      default -> {}
    }
    return change(account, "update", other.only(columns));
  }

  private Step ofNote(Family family) {
    OwnedRow note = family.note();
    Row set = Row.ABSENT.with("version", version);
    String slug = "Slug-" + note.family() + "-" + random.nextInt(VALUES);
    if (!note.current().exists()) {
      Object handle = family.account().current().values().get("handle");
      return create(
          note, set.with("slug", slug).with("handle", handle).with("family", note.family()));
    }
    return switch (random.nextInt(8)) {
      case 0 -> change(note, "delete", Row.ABSENT);
      case 1 -> change(note, "update", set.with("slug", slug));
      default -> change(note, "update", set);
    };
  }

  private Step ofGauge(OwnedRow gauge) {
    Row set = Row.ABSENT.with("version", version);
    if (!gauge.current().exists()) {
      return create(gauge, set.with("id", gauge.family()).with("family", gauge.family()));
    }
    return random.nextInt(8) == 0
        ? change(gauge, "delete", Row.ABSENT)
        : change(gauge, "update", set);
  }

  private Row newAccount(long family) {
    return Row.ABSENT
        .with("id", family * VALUES + random.nextInt(VALUES))
        .with("handle", "User-" + family + "-" + version)
        .with("code", Long.MAX_VALUE - family * VALUES - random.nextInt(VALUES))
        .with("team", (long) random.nextInt(TEAMS))
        .with("family", family)
        .with("version", version);
  }

  private Step create(OwnedRow row, Row values) {
    String op = random.nextBoolean() ? "insert" : "upsert";
    return new Step(op, row.table(), Row.ABSENT, values, Row.ABSENT, Map.of(row, values));
  }

  private Step change(OwnedRow row, String op, Row set) {
    Row before = row.current();
    Row after = op.equals("delete") ? Row.ABSENT : before;
    for (var cell : set.values().entrySet()) {
      after = after.with(cell.getKey(), cell.getValue());
    }
    Row condition = random.nextInt(4) == 0 ? before.only(List.of("version")) : Row.ABSENT;
    Row where = row.table().anyKeyOf(before, random);
    return new Step(op, row.table(), where, set, condition, Map.of(row, after));
  }

  private static Step withNote(Step step, Family family, Row note) {
    var effects = new HashMap<>(step.effects());
    if (family.note().current().exists()) {
      effects.put(family.note(), note);
    }
    return new Step(
        step.op(), step.table(), step.where(), step.values(), step.condition(), effects);
  }
}
