package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.policy.Budget;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** How far one owner can move each row of an output, from the schema's bounds alone. */
public final class Sensitivity {
  /**
   * The scale of a discrete Laplace law, as the exact ratio in {@code q = exp(-epsilonMicros /
   * denominator)}.
   */
  public record NoiseScale(long epsilonMicros, BigInteger denominator) {
    public double approximately() {
      return denominator.doubleValue() / epsilonMicros;
    }
  }

  /** The rows of one term of one column, which one reading moves together. */
  private record Part(Column column, Term term) {}

  private static final BigInteger MICROS = BigInteger.TEN.pow(Budget.SCALE);

  /** Noise passes this many scales, beyond one for each share, with a probability below 2^-60. */
  private static final int TAIL_SCALES = 128;

  private Sensitivity() {}

  /** The noise for each row of a noisy output, with epsilon split evenly over its parts. */
  public static List<NoiseScale> noiseScales(OutputMap map, long windowMillis) {
    Map<Part, BigInteger> parts = new HashMap<>();
    for (OutputMap.Row row : map.rows()) {
      parts.computeIfAbsent(new Part(row.column(), row.term()), Sensitivity::perEvent);
    }
    BigInteger factor =
        events(map.disclosure(), windowMillis)
            .multiply(BigInteger.valueOf(parts.size()))
            .multiply(MICROS);
    return map.rows().stream()
        .map(row -> Objects.requireNonNull(parts.get(new Part(row.column(), row.term()))))
        .map(reach -> new NoiseScale(map.disclosure().epsilonMicros(), reach.multiply(factor)))
        .toList();
  }

  /** The first row whose total over so many streams, with any noise, could pass 2^63. */
  public static Optional<OutputMap.Row> overflow(
      OutputMap map, int streams, List<Distortion> distortions) {
    Disclosure disclosure = map.disclosure();
    long longest = disclosure.windows().longestMillis();
    BigInteger events = events(disclosure, longest).multiply(BigInteger.valueOf(streams));
    BigInteger distortion = BigInteger.ZERO;
    for (Distortion each : distortions) {
      BigInteger tail =
          BigInteger.valueOf(each.perturb()).multiply(BigInteger.valueOf(TAIL_SCALES));
      distortion = distortion.add(tail.abs()).add(BigInteger.valueOf(each.shift()).abs());
    }
    List<NoiseScale> scales = disclosure.noisy() ? noiseScales(map, longest) : List.of();
    for (int i = 0; i < map.rows().size(); i++) {
      OutputMap.Row row = map.rows().get(i);
      BigInteger reach =
          row.term().range(row.column().operands()).magnitude().multiply(events).add(distortion);
      if (disclosure.noisy()) {
        reach =
            reach.add(
                scales
                    .get(i)
                    .denominator()
                    .multiply(BigInteger.valueOf((long) streams + TAIL_SCALES))
                    .divide(BigInteger.valueOf(disclosure.epsilonMicros())));
      }
      if (reach.bitLength() >= Long.SIZE) {
        return Optional.of(row);
      }
    }
    return Optional.empty();
  }

  /** A reading that changes its cell leaves one row and enters another, hence the factor of two. */
  private static BigInteger perEvent(Part part) {
    Term.Range range = part.term().range(part.column().operands());
    BigInteger reach =
        part.column().by() == null
            ? range.high().subtract(range.low())
            : range.magnitude().shiftLeft(1);
    return reach.max(BigInteger.ONE);
  }

  private static BigInteger events(Disclosure disclosure, long windowMillis) {
    long ticks = (windowMillis + disclosure.tickMillis() - 1) / disclosure.tickMillis();
    return BigInteger.valueOf(ticks).multiply(BigInteger.valueOf(disclosure.maxEventsPerTick()));
  }
}
