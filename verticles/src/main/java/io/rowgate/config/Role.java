package io.rowgate.config;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a key, or a token with this role, may do.
 *
 * @param writeRules hold for writes, beside {@code rules}
 * @param openReferences the foreign keys that may name a parent row outside the rules
 */
public record Role(
    String name,
    List<TableGrant> grants,
    boolean admin,
    ColumnLists hiddenColumns,
    ColumnLists readOnlyColumns,
    List<Rule> rules,
    List<Rule> writeRules,
    ColumnLists openReferences) {

  public record TableGrant(Privilege privilege, TablePattern tables) {}

  /** Holds the role to the rows where a column has this value. */
  public record Rule(ColumnPattern column, RuleValue value) {}

  /** An entry of {@code auth.roles}. */
  static Role read(Section section) {
    return read(
        section,
        section.section("rows", Role::readRules),
        section.section("write_rows", Role::readRules),
        columns(section, "open_references"));
  }

  /** The role of an entry of {@code auth.keys}, which has no claims and so no rules. */
  static Role readOfKey(Section section) {
    return read(section, List.of(), List.of(), new ColumnLists(List.of(), List.of()));
  }

  public boolean grants(String datasource, String table) {
    return grants.stream().anyMatch(grant -> grant.tables.matches(datasource, table));
  }

  public boolean grantsRead(String datasource, String table) {
    return grants.stream()
        .anyMatch(
            grant -> grant.privilege == Privilege.READ && grant.tables.matches(datasource, table));
  }

  /** Whether it may write to any table. */
  public boolean writes() {
    return grants.stream().anyMatch(grant -> grant.privilege != Privilege.READ);
  }

  public Stream<Rule> allRules() {
    return Stream.concat(rules.stream(), writeRules.stream());
  }

  /** Whether the foreign key with these columns may name any parent row. */
  public boolean refersFreely(String datasource, String table, List<String> columns) {
    return openReferences.columns().stream()
        .anyMatch(open -> columns.stream().anyMatch(name -> open.matches(datasource, table, name)));
  }

  private static Role read(
      Section section, List<Rule> rules, List<Rule> writeRules, ColumnLists openReferences) {
    return new Role(
        section.requiredString("name"),
        readGrants(section),
        section.flag("admin", false),
        columns(section, "hidden_columns"),
        columns(section, "read_only_columns"),
        rules,
        writeRules,
        openReferences);
  }

  private static ColumnLists columns(Section section, String key) {
    return ColumnLists.read(section, key, text -> TablePattern.qualified(section, key, text));
  }

  private static List<TableGrant> readGrants(Section section) {
    List<TableGrant> grants = new ArrayList<>();
    for (Privilege privilege : Privilege.values()) {
      patterns(section, privilege.wireName())
          .forEach(tables -> grants.add(new TableGrant(privilege, tables)));
    }
    for (TablePattern tables : patterns(section, "write")) {
      Privilege.WRITES.forEach(privilege -> grants.add(new TableGrant(privilege, tables)));
    }
    return List.copyOf(grants);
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
      RuleValue.readRule(rows, key)
          .forEach(
              (column, value) -> rules.add(new Rule(new ColumnPattern(tables, column), value)));
    }
    return List.copyOf(rules);
  }
}
