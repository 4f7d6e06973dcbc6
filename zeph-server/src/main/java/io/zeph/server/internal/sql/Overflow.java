package io.zeph.server.internal.sql;

import io.zeph.server.internal.result.Series;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Term;
import io.zeph.shared.internal.text.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Refuses a query whose totals could wrap around. */
public final class Overflow {
  private Overflow() {}

  /**
   * Checks the worst case of a group of so many streams.
   *
   * @throws InvalidInputException naming the total, and what would make it fit
   */
  public static void require(BoundQuery query, int streams) {
    OutputMap map = query.outputMap();
    int added = map.disclosure().scope() == Disclosure.Scope.POPULATION ? Math.max(1, streams) : 1;
    Optional<OutputMap.Row> overflow = Sensitivity.overflow(map, added, List.of());
    if (overflow.isEmpty()) {
      return;
    }
    OutputMap.Row row = overflow.get();
    List<String> remedies = new ArrayList<>();
    if (row.term() != Term.COUNT) {
      List<String> operands = row.column().operands().stream().map(Attribute::name).toList();
      remedies.add("the bounds or scale of " + Errors.anyOf(operands));
    }
    if (query.schema().maxEventsPerTick() > 1) {
      remedies.add("maxEventsPerTick (now " + query.schema().maxEventsPerTick() + ")");
    }
    long size = map.disclosure().windows().sizeMillis();
    if (size > query.schema().tickMillis()) {
      remedies.add("the window's size (now " + Durations.format(size) + ")");
    }
    int fitting = mostStreams(map, added);
    if (fitting > 0) {
      remedies.add("the number of streams (BETWEEN 1 AND " + fitting + " fits)");
    }
    String lower = remedies.isEmpty() ? "" : "; lower " + Errors.anyOf(remedies);
    throw new InvalidInputException(
        "%s could pass 2^63 in a window of %s%s%s"
            .formatted(
                Series.describe(row.column(), row.term()),
                added == 1 ? "one stream" : added + " streams",
                lower,
                map.disclosure().noisy() ? "; a higher EPSILON also helps" : ""));
  }

  private static int mostStreams(OutputMap map, int tooMany) {
    int fits = 0;
    int fails = tooMany;
    while (fails - fits > 1) {
      int middle = (fits + fails) >>> 1;
      if (Sensitivity.overflow(map, middle, List.of()).isEmpty()) {
        fits = middle;
      } else {
        fails = middle;
      }
    }
    return fits;
  }
}
