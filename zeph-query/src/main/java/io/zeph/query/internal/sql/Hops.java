package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.AdvanceContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.DurationContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WindowContext;
import io.zeph.shared.internal.schema.TimeLength;
import org.jspecify.annotations.Nullable;

/** Reads the two lengths of a HOPPING window. */
final class Hops {
  private Hops() {}

  /** The length of the tumbling windows that a query is made of. */
  static DurationContext step(WindowContext window) {
    AdvanceContext advance = WindowClause.single(window.advance());
    if (advance == null && window.HOPPING() != null) {
      throw Errors.at(
          window.stop, "a hopping window needs its step, as in (SIZE 3 HOURS, ADVANCE BY 1 HOUR)");
    }
    if (advance != null && window.HOPPING() == null) {
      throw Errors.at(advance, "only a HOPPING window has ADVANCE BY");
    }
    return advance == null ? window.size : advance.duration();
  }

  static int steps(@Nullable WindowContext window) {
    if (window == null) {
      return 1;
    }
    TimeLength size = WindowClause.length(window.size);
    TimeLength step = WindowClause.length(step(window));
    if (!size.isMultipleOf(step) || size.isMonths() != step.isMonths()) {
      throw Errors.at(
          window.size,
          "a hopping window is made of whole steps, so SIZE must be a multiple of ADVANCE BY"
              + (size.isMonths()
                  ? "; months differ in length, so write DAYS or advance by MONTHS"
                  : ""));
    }
    long steps =
        size.isMonths() ? size.amount() / step.amount() : size.stepMillis() / step.stepMillis();
    if (steps > RowWindows.MAX_STEPS) {
      throw Errors.at(
          step(window),
          "a hopping window has at most %s steps; ADVANCE BY more".formatted(RowWindows.MAX_STEPS));
    }
    return (int) steps;
  }
}
