package io.zeph.server.internal.shard;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.policy.Budget;
import java.util.HashMap;
import java.util.Map;

/**
 * The heavy server's own count of each stream's budgets, so that a light server which never refuses
 * cannot keep a noisy query running. It follows time forward; the light server's count is the exact
 * one.
 */
final class ReportBudgets {
  /** What a stream has paid in the period of its last charged round. */
  record Paid(long epsilonMicros, long untilMillis) {}

  private final Table<Paid> table;

  ReportBudgets(Store state) {
    table = new Table<>(state, "paid budget", '8', Paid.class);
  }

  /** Charges all of the budgets, or none if one has too little left. */
  boolean charge(String stream, Map<String, Budget> budgets, long epsilonMicros, Window round) {
    Map<String, Paid> next = new HashMap<>();
    for (Map.Entry<String, Budget> each : budgets.entrySet()) {
      Budget budget = each.getValue();
      Paid paid = table.get(keyOf(stream, each.getKey())).orElse(new Paid(0, 0));
      if (round.start() >= paid.untilMillis()) {
        long period = budget.periodStart(round.start());
        long before = paid.untilMillis() > period ? paid.epsilonMicros() : 0;
        if (epsilonMicros > budget.epsilonMicros() - before) {
          return false;
        }
        long carried = budget.periodStart(round.end() - 1) == period ? before : 0;
        next.put(each.getKey(), new Paid(carried + epsilonMicros, round.end()));
      }
    }
    next.forEach((attribute, paid) -> table.put(keyOf(stream, attribute), paid));
    return true;
  }

  private static Key keyOf(String stream, String attribute) {
    return Key.of(stream).and(Bytes.utf8(attribute));
  }
}
