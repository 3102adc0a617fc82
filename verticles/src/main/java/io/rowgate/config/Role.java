package io.rowgate.config;

import java.util.ArrayList;
import java.util.List;

/** What a key, or a token with this role, may do. */
public record Role(
    String name,
    List<TablePattern> read,
    List<TablePattern> write,
    boolean admin,
    List<ColumnPattern> hiddenColumns,
    List<Rule> rules) {

  /** Holds the role to the rows where a column equals a claim of the token. */
  public record Rule(ColumnPattern column, String claim) {}

  /** An entry of {@code auth.roles}. */
  static Role read(Section section) {
    return read(section, section.section("rows", Role::readRules));
  }

  static Role read(Section section, List<Rule> rules) {
    return new Role(
        section.requiredString("name"),
        patterns(section, "read"),
        patterns(section, "write"),
        section.flag("admin", false),
        ColumnPattern.readHidden(
            section, text -> TablePattern.qualified(section, "hidden_columns", text)),
        rules);
  }

  private static List<TablePattern> patterns(Section section, String key) {
    return section.strings(key).stream()
        .map(text -> TablePattern.qualified(section, key, text))
        .toList();
  }

  private static List<Rule> readRules(Section rows) {
    List<Rule> rules = new ArrayList<>();
    for (String key : rows.keys()) {
      TablePattern tables = TablePattern.qualified(rows, key, key);
      List<Rule> ofTables = rows.section(key, claims -> rulesOf(tables, claims));
      if (ofTables.isEmpty()) {
        rows.problem(key, "must give a column and its claim, as in {\"tenant_id\": \"tenant\"}");
      }
      rules.addAll(ofTables);
    }
    return List.copyOf(rules);
  }

  private static List<Rule> rulesOf(TablePattern tables, Section claims) {
    return claims.keys().stream()
        .map(column -> new Rule(new ColumnPattern(tables, column), claims.requiredString(column)))
        .toList();
  }
}
