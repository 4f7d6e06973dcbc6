package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * The transformer's own count of each stream's budgets, so that a light server which never refuses
 * cannot keep a noisy query running. It only counts forward in time; the light server's count is
 * the exact one.
 */
final class ReportBudgets {
  /** What a stream has paid from the start of a period until the end of its last charged round. */
  record Paid(long epsilonMicros, long fromMillis, long untilMillis) {}

  enum Charge {
    REFUSED,
    /** Every budget was charged, so {@link #refund} can undo it. */
    MADE,
    /** Some budget has been counted past this round already, or there is none. */
    PASSED
  }

  private final Table<Paid> table;

  ReportBudgets(Store state) {
    table = new Table<>(state, FormatId.PAID_BUDGET, Paid.class);
  }

  /**
   * Charges all of the budgets, or none if one has too little left.
   *
   * @param again whether the round was refunded before, and so is charged although it lies behind
   */
  Charge charge(
      String stream, Map<String, Budget> budgets, long epsilonMicros, Window round, boolean again) {
    Map<String, Paid> next = new HashMap<>();
    for (Map.Entry<String, Budget> each : budgets.entrySet()) {
      Budget budget = each.getValue();
      Paid paid = table.get(keyOf(stream, each.getKey())).orElse(new Paid(0, 0, 0));
      if (round.start() >= paid.untilMillis()) {
        long period = budget.periodStart(round.start());
        long before = paid.untilMillis() > period ? paid.epsilonMicros() : 0;
        if (epsilonMicros > budget.epsilonMicros() - before) {
          return Charge.REFUSED;
        }
        long lastPeriod = budget.periodStart(round.end() - 1);
        long carried = lastPeriod == period ? before : 0;
        next.put(each.getKey(), new Paid(carried + epsilonMicros, lastPeriod, round.end()));
      } else if (again && round.end() > paid.fromMillis()) {
        if (epsilonMicros > budget.epsilonMicros() - paid.epsilonMicros()) {
          return Charge.REFUSED;
        }
        next.put(
            each.getKey(),
            new Paid(paid.epsilonMicros() + epsilonMicros, paid.fromMillis(), paid.untilMillis()));
      }
    }
    next.forEach((attribute, paid) -> table.put(keyOf(stream, attribute), paid));
    return !next.isEmpty() && next.size() == budgets.size() ? Charge.MADE : Charge.PASSED;
  }

  /** Undoes the charge for a round that the light server was never asked to open. */
  void refund(String stream, Collection<String> attributes, long epsilonMicros, Window round) {
    for (String attribute : attributes) {
      Key key = keyOf(stream, attribute);
      table
          .get(key)
          .filter(paid -> paid.fromMillis() < round.end())
          .ifPresent(
              paid ->
                  table.put(
                      key,
                      new Paid(
                          Math.max(0, paid.epsilonMicros() - epsilonMicros),
                          paid.fromMillis(),
                          paid.untilMillis())));
    }
  }

  private static Key keyOf(String stream, String attribute) {
    return Key.of(stream).and(Bytes.utf8(attribute));
  }
}
