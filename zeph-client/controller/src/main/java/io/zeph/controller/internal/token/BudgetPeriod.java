package io.zeph.controller.internal.token;

import io.zeph.shared.internal.plan.Window;
import java.util.Collection;

/** One period of an attribute's budget, of which claims hold a part. */
record BudgetPeriod(String schema, String attribute, Window period) {
  long costOf(Claim claim) {
    return claim.held != null && claim.window().overlaps(period)
        ? claim.held.purpose().cost(schema, attribute)
        : 0;
  }

  long costOf(Collection<Claim> claims) {
    long total = 0;
    for (Claim claim : claims) {
      total += costOf(claim);
    }
    return total;
  }
}
