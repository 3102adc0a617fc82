package io.rowgate.auth;

import io.rowgate.codecs.Text;
import io.rowgate.config.Privilege;
import io.rowgate.config.Role;
import io.rowgate.plan.Caller;
import io.rowgate.plan.Catalog;
import io.rowgate.plan.TableView;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what a role may do to each table. */
final class RoleSummary {
  /** More tables than this, with the same rights, share a line. */
  private static final int MOST_ALIKE = 50;

  private RoleSummary() {}

  static List<String> lines(Role role, Catalog catalog) {
    Map<String, List<String>> alike = new LinkedHashMap<>();
    List<String> names = LookUpTables.namesIn(List.of(role));
    for (String datasource : catalog.datasources()) {
      LookUpTables tables = LookUpTables.of(names, catalog, datasource);
      for (TableView open : catalog.tables(datasource, Caller.TRUSTED)) {
        String rights =
            Grant.all(role, open, tables).stream()
                .filter(grant -> grant.whyClosed() == null)
                .map(Grant::allowance)
                .filter(allowance -> !allowance.privileges().isEmpty())
                .reduce(Allowance::plus)
                .map(allowance -> open.canWrite() ? allowance : allowance.withoutWrites())
                .filter(allowance -> !allowance.privileges().isEmpty())
                .map(RoleSummary::describe)
                .orElse("nothing");
        alike
            .computeIfAbsent(rights, first -> new ArrayList<>())
            .add(datasource + "." + open.name());
      }
    }
    return alike.entrySet().stream()
        .flatMap(group -> linesOf(group.getValue(), group.getKey()))
        .sorted()
        .toList();
  }

  private static Stream<String> linesOf(List<String> tables, String rights) {
    return tables.size() <= MOST_ALIKE
        ? tables.stream().map(table -> table + ": " + rights)
        : Stream.of("%s and %d more: %s".formatted(tables.get(0), tables.size() - 1, rights));
  }

  private static String describe(Allowance<ColumnRule> allowance) {
    List<String> parts = new ArrayList<>();
    parts.add(
        allowance.privileges().stream()
            .sorted()
            .map(Privilege::wireName)
            .collect(Collectors.joining(", ")));
    if (!allowance.rules().isEmpty()) {
      parts.add("only rows where " + ColumnRule.describe(allowance.rules()));
    }
    if (!allowance.writeRules().isEmpty()) {
      parts.add("writes only where " + ColumnRule.describe(allowance.writeRules()));
    }
    if (!allowance.readOnly().isEmpty()) {
      parts.add("read-only " + Text.quoteAll(allowance.readOnly()));
    }
    if (!allowance.hidden().isEmpty()) {
      parts.add("hidden " + Text.quoteAll(new TreeSet<>(allowance.hidden())));
    }
    return String.join("; ", parts);
  }
}
