package io.rowgate.auth;

import io.rowgate.codecs.Text;
import io.rowgate.config.AuthConfig;
import io.rowgate.config.Role;
import io.rowgate.config.TablePattern;
import io.rowgate.plan.Caller;
import io.rowgate.plan.Catalog;
import io.rowgate.plan.NamedColumns;
import io.rowgate.plan.TableView;
import io.rowgate.schema.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the keys and roles with the tables at start-up. */
final class RoleCheck {
  private static final Logger LOG = LoggerFactory.getLogger(RoleCheck.class);
  private static final int SHORT_KEY = 16;

  private final Map<String, List<Table>> tables = new HashMap<>();
  private final List<String> problems = new ArrayList<>();

  private RoleCheck(Catalog catalog) {
    for (String name : catalog.datasources()) {
      tables.put(
          name, catalog.tables(name, Caller.TRUSTED).stream().map(TableView::table).toList());
    }
  }

  /** The restrictions that would protect nothing. What only closes too much is logged. */
  static List<String> problems(AuthConfig config, Catalog catalog) {
    RoleCheck check = new RoleCheck(catalog);
    for (AuthConfig.ApiKey key : config.keys()) {
      String subject = "auth: key " + Text.quote(key.role().name());
      check.role(subject, key.role());
      if (key.key().value().length() < SHORT_KEY) {
        LOG.warn("{} is short enough to guess; make one with: openssl rand -hex 32", subject);
      }
    }
    config.roles().forEach(role -> check.role("auth: role " + Text.quote(role.name()), role));
    return check.problems;
  }

  private void role(String subject, Role role) {
    NamedColumns.problems(role.hiddenColumns(), tables)
        .forEach(problem -> problems.add(subject + ": hidden_columns: " + problem));
    NamedColumns.problems(role.rules().stream().map(Role.Rule::column).toList(), tables)
        .forEach(problem -> problems.add(subject + ": rows: " + problem));
    Stream.concat(role.read().stream(), role.write().stream())
        .filter(grant -> !matchesAny(grant))
        .map(grant -> Text.quote(grant.toString()))
        .distinct()
        .forEach(grant -> LOG.warn("{}: the grant {} matches no table yet", subject, grant));
  }

  private boolean matchesAny(TablePattern pattern) {
    return tables.entrySet().stream()
        .anyMatch(
            each ->
                each.getValue().stream().anyMatch(t -> pattern.matches(each.getKey(), t.name())));
  }
}
