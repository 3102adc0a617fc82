package io.rowgate.auth;

import io.rowgate.codecs.Text;
import io.rowgate.config.AuthConfig;
import io.rowgate.config.ColumnPattern;
import io.rowgate.config.Role;
import io.rowgate.config.RuleValue;
import io.rowgate.config.TablePattern;
import io.rowgate.plan.Caller;
import io.rowgate.plan.Catalog;
import io.rowgate.plan.NamedColumns;
import io.rowgate.plan.Notice;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Column;
import io.rowgate.schema.SideEffects.ForeignKey;
import io.rowgate.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the keys and roles with the tables at start-up. */
public final class RoleCheck {
  private static final int SHORT_KEY = 16;

  private final Catalog catalog;
  private final List<TableView> views = new ArrayList<>();
  private final Map<String, List<Table>> tables = new HashMap<>();
  private final List<String> problems = new ArrayList<>();
  private final List<Notice> notices = new ArrayList<>();
  private final Map<String, Role> roles = new LinkedHashMap<>();

  public RoleCheck(AuthConfig config, Catalog catalog) {
    this.catalog = catalog;
    for (String name : catalog.datasources()) {
      List<TableView> open = catalog.tables(name, Caller.TRUSTED);
      views.addAll(open);
      tables.put(name, open.stream().map(TableView::table).toList());
    }
    for (AuthConfig.ApiKey key : config.keys()) {
      String subject = "key " + Text.quote(key.role().name());
      role(subject, key.role());
      if (key.key().value().length() < SHORT_KEY) {
        notices.add(
            new Notice(
                "auth: " + subject + " is short enough to guess",
                "make one with: openssl rand -hex 32"));
      }
    }
    config.roles().forEach(role -> role("role " + Text.quote(role.name()), role));
  }

  /** The restrictions that would protect nothing. */
  List<String> problems() {
    return problems;
  }

  /** What may only close too much. */
  public List<Notice> notices() {
    return notices;
  }

  /** What each key and role may do to each table, a line for each. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    roles.forEach(
        (name, role) ->
            RoleSummary.lines(role, catalog).forEach(line -> lines.add(name + ": " + line)));
    return lines;
  }

  private void role(String name, Role role) {
    roles.put(name, role);
    String subject = "auth: " + name;
    List<String> lookedUp = LookUpTables.namesIn(List.of(role));
    columns(subject + ": hidden_columns: ", role.hiddenColumns().columns());
    columns(subject + ": read_only_columns: ", role.readOnlyColumns().columns());
    rules(subject + ": rows: ", role.rules(), lookedUp);
    rules(subject + ": write_rows: ", role.writeRules(), lookedUp);
    columns(subject + ": open_references: ", role.openReferences().columns());
    List<Notice> found = new ArrayList<>(NamedColumns.notices(role.hiddenColumns(), tables));
    role.grants().stream()
        .map(Role.TableGrant::tables)
        .filter(grant -> !matchesAny(grant))
        .map(grant -> "the grant " + Text.quote(grant.toString()) + " matches no table yet")
        .distinct()
        .forEach(text -> found.add(new Notice(text, "correct it, or create the table")));
    for (TableView open : views) {
      LookUpTables inner = LookUpTables.of(lookedUp, catalog, open.datasource());
      for (Grant grant : Grant.all(role, open, inner)) {
        found.addAll(grant.notices());
        if (!lookedUp.isEmpty()) {
          found.addAll(LookUpNotices.of(role, grant.allowance(), catalog, inner));
        }
        if (grant.whyClosed() == null && grant.allowance().writes()) {
          open.lineage()
              .references()
              .forEach(key -> reference(role, open, inner, grant, key, found));
        }
      }
    }
    Notice.firstOf(found).forEach(notice -> notices.add(notice.about(subject)));
  }

  private void columns(String subject, List<ColumnPattern> patterns) {
    NamedColumns.problems(patterns, tables).forEach(problem -> problems.add(subject + problem));
  }

  private void rules(String subject, List<Role.Rule> rules, List<String> lookedUp) {
    columns(subject, rules.stream().map(Role.Rule::column).toList());
    for (Role.Rule rule : rules) {
      if (rule.value() instanceof RuleValue.LookUp) {
        lookUp(subject + Text.quote(rule.column().tables().toString()) + ": ", rule, lookedUp);
      }
    }
  }

  /** Under a wildcard, one table that it fits shows that it is not misspelt. */
  private void lookUp(String subject, Role.Rule rule, List<String> lookedUp) {
    String problem = null;
    for (TableView open : views) {
      Column column =
          rule.column().tables().matches(open.datasource(), open.name())
              ? NamedColumns.find(open.table(), rule.column().column())
              : null;
      if (column != null) {
        try {
          ColumnRule.of(
              column, rule.value(), LookUpTables.of(lookedUp, catalog, open.datasource()));
          return;
        } catch (Misfit e) {
          problem = e.how() + didYouMean(e.missingTable(), open.datasource());
        }
      }
    }
    if (problem != null) {
      problems.add(subject + problem);
    }
  }

  private String didYouMean(@Nullable String table, String datasource) {
    return table == null
        ? ""
        : Text.didYouMean(
            table,
            catalog.tables(datasource, Caller.TRUSTED).stream().map(TableView::name).toList());
  }

  private void reference(
      Role role,
      TableView child,
      LookUpTables inner,
      Grant grant,
      ForeignKey key,
      List<Notice> found) {
    TableView parent = catalog.find(child.datasource(), key.parent());
    if (parent == null || role.refersFreely(child.datasource(), child.name(), key.childColumns())) {
      return;
    }
    Grant ofParent =
        Grant.all(role, parent, inner).stream()
            .findFirst()
            .orElseGet(() -> new Grant(role, parent, inner, true));
    if (ofParent.whyClosed() != null
        || ofParent.allowance().rules().stream()
            .anyMatch(rule -> !carries(key, rule, grant.allowance()))) {
      found.add(
          new Notice(
              "in table %s, %s may name only the caller's own rows of %s"
                  .formatted(
                      Text.quote(child.name()),
                      Text.quoteAll(key.childColumns()),
                      Text.quote(parent.name())),
              "if it may name any, list it in the role's \"open_references\""));
    }
  }

  /** Whether the child's own rules already hold its foreign key to a rule of the parent. */
  private static boolean carries(ForeignKey key, ColumnRule ofParent, Allowance<ColumnRule> child) {
    int part = key.parentColumns().indexOf(ofParent.column().name());
    return Stream.concat(child.rules().stream(), child.writeRules().stream())
        .anyMatch(
            rule ->
                rule instanceof ColumnRule.OfLookUp lookUp
                    ? key.childColumns().equals(List.of(rule.column().name()))
                        && lookUp.table().name().equals(key.parent())
                        && lookUp.where().contains(ofParent)
                    : part >= 0
                        && rule.column().name().equals(key.childColumns().get(part))
                        && ofParent instanceof ColumnRule.OfClaim same
                        && rule.equals(new ColumnRule.OfClaim(rule.column(), same.claim())));
  }

  private boolean matchesAny(TablePattern pattern) {
    return views.stream().anyMatch(view -> pattern.matches(view.datasource(), view.name()));
  }
}
