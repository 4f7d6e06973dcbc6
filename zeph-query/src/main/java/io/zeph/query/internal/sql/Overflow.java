package io.zeph.query.internal.sql;

import io.zeph.query.internal.result.Series;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Term;
import io.zeph.shared.internal.schema.TimeLength;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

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
    require(query, streams, "could pass 2^63", some -> Sensitivity.overflow(map, some, List.of()));
  }

  /** The same for the narrower range in which a heavy server can decode a total. */
  public static void requireDecodable(BoundQuery query, int streams) {
    require(
        query,
        streams,
        "could be too large to decode under two-server (2^"
            + Long.numberOfTrailingZeros(RoundOutput.MAX_SPANS)
            + ")",
        new RoundOutput(query.outputMap())::undecodable);
  }

  private static void require(
      BoundQuery query, int streams, String fault, IntFunction<Optional<OutputMap.Row>> tooLarge) {
    OutputMap map = query.outputMap();
    int added = map.disclosure().scope() == Disclosure.Scope.POPULATION ? Math.max(1, streams) : 1;
    Optional<OutputMap.Row> overflow = tooLarge.apply(added);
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
    TimeLength size = map.disclosure().windows().size();
    if (size.meanMillis() > query.schema().tickMillis()) {
      remedies.add("the window's size (now " + size + ")");
    }
    int fitting = mostStreams(tooLarge, added);
    if (fitting > 0) {
      remedies.add("the number of streams (BETWEEN 1 AND " + fitting + " fits)");
    }
    String lower = remedies.isEmpty() ? "" : "; lower " + Errors.anyOf(remedies);
    throw new InvalidInputException(
        "%s %s in a window of %s%s%s"
            .formatted(
                Series.describe(row.column(), row.term()),
                fault,
                added == 1 ? "one stream" : added + " streams",
                lower,
                map.disclosure().noisy() ? "; a higher EPSILON also helps" : ""));
  }

  private static int mostStreams(IntFunction<Optional<OutputMap.Row>> tooLarge, int tooMany) {
    int fits = 0;
    int fails = tooMany;
    while (fails - fits > 1) {
      int middle = (fits + fails) >>> 1;
      if (tooLarge.apply(middle).isEmpty()) {
        fits = middle;
      } else {
        fails = middle;
      }
    }
    return fits;
  }
}
