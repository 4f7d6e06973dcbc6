package io.zeph.server.internal.explain;

import io.zeph.server.internal.message.Withheld;
import io.zeph.shared.internal.plan.Window;

/**
 * Whole windows in which a stream takes no part although it is on the roster.
 *
 * @param cause the same words for all streams that share it
 */
record Gap(Window time, Kind kind, String cause) {
  /** A window that falls short for several kinds gets the reason of the first. */
  enum Kind {
    CONSENT("no consent", Withheld.POPULATION_BELOW_MINIMUM),
    /** Under two-server, a device sends no report for time that its consent does not cover. */
    UNREPORTED("no consent", Withheld.RECORDS_MISSING),
    LAPSED("no consent", Withheld.CONTROLLERS_MISSING),
    SPENT("time spent", Withheld.INTERVAL_SPENT),
    BUDGET("budget", Withheld.BUDGET_EXHAUSTED),
    /** From here on, only the stream's controller knows whether a gap holds. */
    PERHAPS_SPENT("not known", Withheld.INTERVAL_SPENT),
    PERHAPS_BUDGET("not known", Withheld.BUDGET_EXHAUSTED),
    UNKNOWN("not known", Withheld.POPULATION_BELOW_MINIMUM);

    final String property;
    final Withheld reason;

    Kind(String property, Withheld reason) {
      this.property = property;
      this.reason = reason;
    }

    boolean isCertain() {
      return compareTo(PERHAPS_SPENT) < 0;
    }

    /** Whether it comes from a ledger of spent time and budgets. */
    boolean isOfLedger() {
      return reason == Withheld.INTERVAL_SPENT || reason == Withheld.BUDGET_EXHAUSTED;
    }
  }
}
