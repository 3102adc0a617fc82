package io.rowgate.auth;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.rowgate.codecs.Heap;
import io.rowgate.config.Role;
import io.rowgate.config.RuleValue;
import io.rowgate.plan.Caller;
import io.rowgate.plan.Catalog;
import io.rowgate.plan.Reference;
import io.rowgate.plan.TableView;
import io.rowgate.schema.SideEffects.ForeignKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the callers of roles, and remembers their views of tables. Any thread may use it. Views
 * that are idle, or the least used when it is full, are dropped and worked out again on demand.
 */
final class Callers {
  /** What a view weighs beside its columns and its caller's claims. A unit is about 20 bytes. */
  static final int VIEW_OVERHEAD = 50;

  /** What is remembered for a caller holds on to its tables, also to those that are long gone. */
  static final Duration IDLE_TIME = Duration.ofMinutes(1);

  private static final int CAPACITY = Heap.scaled(1_000_000);
  private static final int ITEM_WEIGHT = 10;
  private static final int CHARACTERS_PER_UNIT = 10;

  private record ViewKey(RoleCaller caller, TableView open, LookUpTables tables) {}

  private final Supplier<Catalog> presentCatalog;

  private final Cache<ViewKey, RoleRights> views =
      Caffeine.newBuilder()
          .maximumWeight(CAPACITY)
          .expireAfterAccess(IDLE_TIME)
          .weigher((ViewKey key, Object view) -> key.caller.weight + key.open.columns().size())
          .executor(Runnable::run)
          .build();

  Callers(Supplier<Catalog> presentCatalog) {
    this.presentCatalog = presentCatalog;
  }

  Caller of(List<Role> roles, Claims claims) {
    Map<String, Object> values = new HashMap<>();
    for (RuleValue value :
        roles.stream()
            .flatMap(Role::allRules)
            .flatMap(rule -> rule.value().withNested())
            .toList()) {
      if (value instanceof RuleValue.Claim claim) {
        values.computeIfAbsent(claim.name(), claims::forRule);
      }
    }
    return new RoleCaller(roles, Map.copyOf(values));
  }

  /** What one view of this caller weighs, beside its columns. */
  static int weightOf(Caller caller) {
    return caller instanceof RoleCaller holder ? holder.weight : VIEW_OVERHEAD;
  }

  private static int weightOfClaim(Object claim) {
    return claim instanceof List<?> items
        ? items.stream().mapToInt(item -> ITEM_WEIGHT + weightOfClaim(item)).sum()
        : claim instanceof String text ? text.length() / CHARACTERS_PER_UNIT : 0;
  }

  private final class RoleCaller implements Caller {
    private final List<Role> roles;
    private final Map<String, Object> claims;
    private final boolean hasRules;
    private final List<String> lookedUp;
    private final int weight;
    private final int hash;

    /** Most requests are for the table of the one before. Threads may overwrite each other. */
    private @Nullable Last last;

    private record Last(TableView open, LookUpTables tables, @Nullable TableView view) {}

    RoleCaller(List<Role> roles, Map<String, Object> claims) {
      this.roles = roles;
      this.claims = claims;
      hasRules = roles.stream().anyMatch(role -> !role.rules().isEmpty());
      lookedUp = LookUpTables.namesIn(roles);
      weight = VIEW_OVERHEAD + claims.values().stream().mapToInt(Callers::weightOfClaim).sum();
      hash = Objects.hash(roles, claims);
    }

    @Override
    public @Nullable TableView view(TableView open) {
      Last seen = last;
      LookUpTables tables = lookUpTables(open);
      if (seen == null || !seen.open.equals(open) || !seen.tables.equals(tables)) {
        seen = new Last(open, tables, rightsOn(open, tables).view());
        last = seen;
      }
      return seen.view;
    }

    @Override
    public @Nullable String whyClosed(TableView open) {
      return rightsOn(open).whyClosed();
    }

    @Override
    public boolean isGranted(String datasource, String table) {
      return roles.stream().anyMatch(role -> role.grants(datasource, table));
    }

    @Override
    public boolean isGrantedRead(String datasource, String table) {
      return roles.stream().anyMatch(role -> role.grantsRead(datasource, table));
    }

    @Override
    public List<Reference> references(TableView view, Catalog catalog) {
      if (!hasRules || view.lineage().references().isEmpty()) {
        return List.of();
      }
      List<Reference> references = new ArrayList<>();
      for (ForeignKey key : view.lineage().references()) {
        TableView parent = catalog.find(view.datasource(), key.parent());
        Reference reference =
            parent == null || refersFreely(view, key)
                ? null
                : Reference.of(key, view, parent.table(), rightsOn(parent).rules());
        if (reference != null) {
          references.add(reference);
        }
      }
      return references;
    }

    private boolean refersFreely(TableView view, ForeignKey key) {
      return roles.stream()
          .anyMatch(role -> role.refersFreely(view.datasource(), view.name(), key.childColumns()));
    }

    private RoleRights rightsOn(TableView open) {
      return rightsOn(open, lookUpTables(open));
    }

    private RoleRights rightsOn(TableView open, LookUpTables tables) {
      return views.get(
          new ViewKey(this, open, tables), key -> RoleRights.of(roles, claims, open, tables));
    }

    private LookUpTables lookUpTables(TableView open) {
      return LookUpTables.of(lookedUp, presentCatalog.get(), open.datasource());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof RoleCaller that
          && roles.equals(that.roles)
          && claims.equals(that.claims);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
