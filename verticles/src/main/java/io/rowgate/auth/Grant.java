package io.rowgate.auth;

import io.rowgate.codecs.Text;
import io.rowgate.config.Privilege;
import io.rowgate.config.Role;
import io.rowgate.plan.HiddenColumns;
import io.rowgate.plan.Notice;
import io.rowgate.plan.TableView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one role allows on one table, whoever holds it. A table that only a wildcard reaches may be
 * a protected one under a new name, so it takes the rule or the hiding of any column of that name.
 * Whatever does not fit the table closes it, or closes it to writes.
 */
final class Grant {
  private final TableView open;
  private final Set<Privilege> privileges;
  private final HiddenColumns hidden;
  private final FittedRules rules;
  private final FittedRules writeRules;
  private final ReadOnlyColumns readOnly;

  /**
   * @param byName whether to count only the grants that spell out the table's name
   */
  Grant(Role role, TableView open, LookUpTables tables, boolean byName) {
    this.open = open;
    privileges = privilegesOf(role, byName);
    hidden =
        new HiddenColumns(
            role.hiddenColumns(), open.datasource(), open.table(), open.lineage(), byName);
    boolean hasOwnRules =
        role.allRules().anyMatch(r -> r.column().tables().names(open.datasource(), open.name()));
    boolean writesByName =
        privilegesOf(role, true).containsAll(privileges.stream().filter(Grant::isWrite).toList());
    rules = new FittedRules("rows", role.rules(), open, tables, !byName && !hasOwnRules);
    writeRules =
        new FittedRules(
            "write_rows", role.writeRules(), open, tables, !writesByName && !hasOwnRules);
    readOnly = new ReadOnlyColumns(role.readOnlyColumns(), open, writesByName);
  }

  /**
   * The role's grant by name, then its wider one by a wildcard, as far as it has them. No wildcard
   * opens a view, which may repeat what is hidden.
   */
  static List<Grant> all(Role role, TableView open, LookUpTables tables) {
    Grant named = new Grant(role, open, tables, true);
    Grant any = open.table().isView() ? named : new Grant(role, open, tables, false);
    if (named.privileges.isEmpty()) {
      return any.privileges.isEmpty() ? List.of() : List.of(any);
    }
    return any.privileges.equals(named.privileges) ? List.of(named) : List.of(named, any);
  }

  /** What it allows, unless it is {@linkplain #whyClosed closed}. */
  Allowance<ColumnRule> allowance() {
    Allowance<ColumnRule> all =
        new Allowance<>(
            privileges, hidden.names(), rules.rules(), readOnly.names(), writeRules.rules());
    boolean writes =
        all.writes() && writeMisfit() == null && rules.allowWrites() && writeRules.allowWrites();
    return writes ? all : all.withoutWrites();
  }

  /** Whether {@code rows} says anything of the table, granted or not. */
  boolean hasRules() {
    return rules.concernsTable();
  }

  /** Why nobody gets the table by this grant, without naming a column; null if it is open. */
  @Nullable String whyClosed() {
    if (rules.misfit() != null) {
      return "it does not fit a row rule of the caller's role";
    }
    return hidden.closesTable() ? "it does not fit the hidden_columns of the caller's role" : null;
  }

  /** The same, for the writes that it grants. */
  @Nullable String whyWritesClosed() {
    return writeMisfit() == null
        ? null
        : "it does not fit the write_rows or read_only_columns of the caller's role";
  }

  /** For the operator: what is kept from the role beyond the configuration's words. */
  List<Notice> notices() {
    Notice misfit = rules.misfit();
    if (misfit != null) {
      return List.of(since("is closed", misfit));
    }
    List<Notice> all = new ArrayList<>();
    if (!hidden.closesTable()) {
      all.addAll(rules.inherited());
      Notice writeMisfit = writeMisfit();
      all.addAll(
          writeMisfit == null
              ? writeRules.inherited()
              : List.of(since("takes no writes", writeMisfit)));
    }
    all.addAll(hidden.notices());
    return all;
  }

  private @Nullable Notice writeMisfit() {
    if (Collections.disjoint(privileges, Privilege.WRITES)) {
      return null;
    }
    return writeRules.misfit() != null ? writeRules.misfit() : readOnly.misfit();
  }

  private Notice since(String result, Notice cause) {
    return new Notice(
        "table " + Text.quote(open.name()) + " " + result + ", since " + cause.text(),
        cause.remedy());
  }

  private Set<Privilege> privilegesOf(Role role, boolean byName) {
    Set<Privilege> found = EnumSet.noneOf(Privilege.class);
    for (Role.TableGrant grant : role.grants()) {
      if ((grant.tables().isExact() || !byName)
          && grant.tables().matches(open.datasource(), open.name())) {
        found.add(grant.privilege());
      }
    }
    return found;
  }

  private static boolean isWrite(Privilege privilege) {
    return privilege != Privilege.READ;
  }
}
