package io.rowgate.auth;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.rowgate.config.Role;
import io.rowgate.plan.Caller;
import io.rowgate.plan.TableView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes the callers of roles, and remembers their views of tables. Any thread may use it. When it
 * is full, the least used views are dropped and worked out again on demand.
 */
final class Callers {
  /** In columns, with each view counting a few more: some megabytes in all. */
  private static final int CAPACITY = 1_000_000;

  private static final int VIEW_OVERHEAD = 50;

  private record Sight(RoleCaller caller, TableView open) {}

  private final Cache<Sight, Optional<TableView>> views =
      Caffeine.newBuilder()
          .maximumWeight(CAPACITY)
          .weigher((Sight sight, Object view) -> VIEW_OVERHEAD + sight.open.columns().size())
          .executor(Runnable::run)
          .build();

  Caller of(List<Role> roles, Claims claims) {
    Map<String, Object> values = new HashMap<>();
    for (Role role : roles) {
      role.rules().forEach(rule -> values.computeIfAbsent(rule.claim(), claims::scalar));
    }
    return new RoleCaller(roles, Map.copyOf(values));
  }

  private final class RoleCaller implements Caller {
    private final List<Role> roles;
    private final Map<String, Object> claims;
    private final int hash;

    /** Most requests are for the table of the one before. Threads may overwrite each other. */
    private @Nullable Last last;

    private record Last(TableView open, @Nullable TableView view) {}

    RoleCaller(List<Role> roles, Map<String, Object> claims) {
      this.roles = roles;
      this.claims = claims;
      hash = Objects.hash(roles, claims);
    }

    @Override
    public @Nullable TableView view(TableView open) {
      Last seen = last;
      if (seen == null || !seen.open.equals(open)) {
        seen = new Last(open, views.get(new Sight(this, open), this::restrict).orElse(null));
        last = seen;
      }
      return seen.view;
    }

    private Optional<TableView> restrict(Sight sight) {
      return Optional.ofNullable(RoleRights.of(roles, claims, sight.open))
          .map(sight.open::restrictedTo)
          .filter(view -> !view.columns().isEmpty());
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
