package io.rowgate.auth;

import io.rowgate.config.Role;
import io.rowgate.plan.RowPredicate;
import io.rowgate.plan.TableView;
import io.rowgate.plan.TableView.Rights;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What some roles allow the holder of some claims on one table.
 *
 * @param view null if no role opens the table
 * @param whyClosed why a role that grants the table, or writes to it, does not open them
 * @param rules on its rows, granted or not; null if none is the holder's
 */
record RoleRights(
    @Nullable TableView view, @Nullable String whyClosed, @Nullable List<RowPredicate> rules) {

  /**
   * @param claims the values of the claims that the roles' rules name
   */
  static RoleRights of(
      List<Role> roles, Map<String, Object> claims, TableView open, LookUpTables tables) {
    Allowance<RowPredicate> all = null;
    List<String> reasons = new ArrayList<>();
    for (Role role : roles) {
      for (Grant grant : Grant.all(role, open, tables)) {
        Allowance<RowPredicate> more = allowanceOf(grant, claims, reasons);
        if (more != null && !more.privileges().isEmpty()) {
          all = all == null ? more : all.plus(more);
        }
      }
    }
    String whyClosed = reasons.isEmpty() ? null : reasons.get(0);
    if (all != null) {
      TableView view =
          open.restrictedTo(
              new Rights(
                  all.privileges(), all.hidden(), all.rules(), all.readOnly(), all.writeRules()));
      return new RoleRights(view.columns().isEmpty() ? null : view, whyClosed, view.rules());
    }
    return new RoleRights(
        null, whyClosed, whyClosed == null ? ungrantedRules(roles, claims, open, tables) : null);
  }

  /** A table without a grant may still be the parent of one with a grant. */
  private static @Nullable List<RowPredicate> ungrantedRules(
      List<Role> roles, Map<String, Object> claims, TableView open, LookUpTables tables) {
    for (Role role : roles) {
      Grant grant = new Grant(role, open, tables, true);
      if (grant.hasRules()) {
        Allowance<RowPredicate> allowance = allowanceOf(grant, claims, new ArrayList<>());
        return allowance == null ? null : allowance.rules();
      }
    }
    return List.of();
  }

  /** Null if the grant is closed. Why it is, or why its writes are, is added to the reasons. */
  private static @Nullable Allowance<RowPredicate> allowanceOf(
      Grant grant, Map<String, Object> claims, List<String> reasons) {
    String whyClosed = grant.whyClosed();
    if (whyClosed != null) {
      reasons.add(whyClosed);
      return null;
    }
    String whyWritesClosed = grant.whyWritesClosed();
    if (whyWritesClosed != null) {
      reasons.add(whyWritesClosed);
    }
    Allowance<ColumnRule> granted = grant.allowance();
    Allowance<RowPredicate> allowed = null;
    try {
      allowed = forHolder(granted.withoutWrites(), claims);
      allowed = forHolder(granted, claims);
    } catch (Misfit e) {
      // A claim that only a write rule needs leaves the reads open.
      reasons.add(e.how());
    }
    return allowed;
  }

  private static Allowance<RowPredicate> forHolder(
      Allowance<ColumnRule> granted, Map<String, Object> claims) throws Misfit {
    return new Allowance<>(
        granted.privileges(),
        granted.hidden(),
        ColumnRule.forHolder(granted.rules(), claims),
        granted.readOnly(),
        ColumnRule.forHolder(granted.writeRules(), claims));
  }
}
