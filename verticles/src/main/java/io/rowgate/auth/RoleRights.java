package io.rowgate.auth;

import io.rowgate.codecs.RowgateException;
import io.rowgate.config.Role;
import io.rowgate.config.TablePattern;
import io.rowgate.plan.NamedColumns;
import io.rowgate.plan.RowRule;
import io.rowgate.plan.TableView;
import io.rowgate.plan.TableView.Rights;
import io.rowgate.schema.Column;
import io.rowgate.schema.ValueType;
import io.rowgate.schema.Values;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out what roles allow on one table. Whatever does not fit the table closes it. */
final class RoleRights {
  private RoleRights() {}

  /**
   * @param claims the values of the claims that the roles' rules name
   * @return null if no role opens the table
   */
  static @Nullable Rights of(List<Role> roles, Map<String, Object> claims, TableView open) {
    Rights rights = null;
    for (Role role : roles) {
      Rights more = of(role, claims, open);
      if (more != null) {
        rights = rights == null ? more : combine(rights, more);
      }
    }
    return rights;
  }

  private static @Nullable Rights of(Role role, Map<String, Object> claims, TableView open) {
    boolean read = role.read().stream().anyMatch(pattern -> matches(pattern, open));
    boolean write = role.write().stream().anyMatch(pattern -> matches(pattern, open));
    Set<String> hidden = NamedColumns.hidden(role.hiddenColumns(), open.datasource(), open.table());
    if (hidden == null) {
      return null;
    }
    List<RowRule> rules = new ArrayList<>();
    for (Role.Rule rule : role.rules()) {
      if (matches(rule.column().tables(), open)) {
        Column column = NamedColumns.find(open.table(), rule.column().column());
        Object value = column == null ? null : valueOf(column, rule, claims.get(rule.claim()));
        if (column == null || value == null || contradicts(rules, column, value)) {
          return null;
        }
        rules.add(new RowRule(column, value));
        // A write to the columns that it is computed from could hand the row to somebody else.
        write &= !column.is(Column.Trait.GENERATED);
      }
    }
    return read || write ? new Rights(read, write, hidden, rules) : null;
  }

  /**
   * A view has one set of rows and columns: that of the earlier role, unless the later one allows
   * all that it does. No action ever reaches further than the role that grants it.
   */
  private static Rights combine(Rights earlier, Rights later) {
    boolean laterReachesAsFar =
        earlier.hidden().containsAll(later.hidden()) && earlier.rules().containsAll(later.rules());
    if (!laterReachesAsFar) {
      return earlier;
    }
    Rights both =
        new Rights(
            earlier.read() || later.read(),
            earlier.write() || later.write(),
            earlier.hidden(),
            earlier.rules());
    return both.read() == later.read() && both.write() == later.write() ? later : both;
  }

  private static @Nullable Object valueOf(Column column, Role.Rule rule, @Nullable Object claim) {
    if (claim == null) {
      return null;
    }
    boolean numeric = column.type() == ValueType.INTEGER || column.type() == ValueType.DECIMAL;
    // A subject must be a string (RFC 7519), also where users are numbered.
    Object value =
        numeric
                && rule.claim().equals("sub")
                && claim instanceof String digits
                && digits.matches("0|[1-9][0-9]{0,19}")
            ? new BigInteger(digits)
            : claim;
    if (column.type() == ValueType.REAL
        || column.type() == ValueType.JSON
        || (numeric && value instanceof String)) {
      return null;
    }
    try {
      return Values.forKey(column, value);
    } catch (RowgateException wrongType) {
      return null;
    }
  }

  private static boolean contradicts(List<RowRule> rules, Column column, Object value) {
    return rules.stream().anyMatch(r -> r.column().equals(column) && !r.value().equals(value));
  }

  private static boolean matches(TablePattern pattern, TableView open) {
    return pattern.matches(open.datasource(), open.name());
  }
}
