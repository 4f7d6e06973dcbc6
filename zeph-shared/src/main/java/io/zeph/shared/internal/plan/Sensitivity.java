package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Term;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How far one owner can change each total of a query, from the schema's bounds alone. Noise is
 * sized by it.
 */
public final class Sensitivity {
  /**
   * The scale of a discrete Laplace law, as the exact ratio in {@code q = exp(-epsilonMicros /
   * denominator)}.
   */
  public record NoiseScale(long epsilonMicros, BigInteger denominator) {
    private BigInteger times(long factor) {
      return denominator
          .multiply(BigInteger.valueOf(factor))
          .divide(BigInteger.valueOf(epsilonMicros));
    }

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
    return noiseScales(map.disclosure(), ofRows(map), windowMillis);
  }

  /** The same for a party that has the output's sensitivities, but not the schema. */
  public static List<NoiseScale> noiseScales(
      Disclosure disclosure, List<RowSensitivity> sensitivities, long windowMillis) {
    BigInteger factor = events(disclosure, windowMillis).multiply(MICROS);
    List<NoiseScale> scales = new ArrayList<>();
    for (RowSensitivity bound : sensitivities) {
      BigInteger denominator = new BigInteger(1, bound.perEvent().toArray()).multiply(factor);
      scales.addAll(
          Collections.nCopies(
              bound.rows(), new NoiseScale(disclosure.epsilonMicros(), denominator)));
    }
    return scales;
  }

  /** The sensitivities of all rows in order, or none if the output is exact. */
  public static List<RowSensitivity> ofRows(OutputMap map) {
    if (!map.disclosure().noisy()) {
      return List.of();
    }
    List<Part> rows = map.rows().stream().map(row -> new Part(row.column(), row.term())).toList();
    // Hashing a column reads all its bucket edges, so that is done once for a run of rows.
    BigInteger parts =
        BigInteger.valueOf(
            IntStream.range(0, rows.size())
                .filter(i -> i == 0 || !rows.get(i).equals(rows.get(i - 1)))
                .mapToObj(rows::get)
                .distinct()
                .count());
    List<RowSensitivity> sensitivities = new ArrayList<>();
    for (int first = 0, end = 0; first < rows.size(); first = end) {
      while (end < rows.size() && rows.get(end).equals(rows.get(first))) {
        end++;
      }
      sensitivities.add(
          new RowSensitivity(
              end - first, Bytes.of(perEvent(rows.get(first)).multiply(parts).toByteArray())));
    }
    return sensitivities;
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
      distortion =
          distortion.add(tail.abs()).add(BigInteger.valueOf(each.shift()).abs().multiply(events));
    }
    List<NoiseScale> scales = disclosure.noisy() ? noiseScales(map, longest) : List.of();
    for (int i = 0; i < map.rows().size(); i++) {
      OutputMap.Row row = map.rows().get(i);
      BigInteger bound =
          row.term().range(row.column().operands()).magnitude().multiply(events).add(distortion);
      if (disclosure.noisy()) {
        bound = bound.add(scales.get(i).times((long) streams + TAIL_SCALES));
      }
      if (bound.bitLength() >= Long.SIZE) {
        return Optional.of(row);
      }
    }
    return Optional.empty();
  }

  /** Where each row's total over so many streams lies, with two whole draws of any noise. */
  public static List<Term.Range> ranges(OutputMap map, int streams) {
    Disclosure disclosure = map.disclosure();
    long longest = disclosure.windows().size().mostMillis();
    BigInteger events = events(disclosure, longest).multiply(BigInteger.valueOf(streams));
    List<NoiseScale> scales = noiseScales(map, longest);
    List<Term.Range> ranges = new ArrayList<>();
    for (OutputMap.Row row : map.rows()) {
      Term.Range each = row.term().range(row.column().operands());
      BigInteger tail =
          scales.isEmpty() ? BigInteger.ZERO : scales.get(ranges.size()).times(2 + TAIL_SCALES);
      ranges.add(
          new Term.Range(
              each.low().multiply(events).subtract(tail), each.high().multiply(events).add(tail)));
    }
    return ranges;
  }

  /** A reading that changes its cell leaves one row and enters another, hence the factor of two. */
  private static BigInteger perEvent(Part part) {
    Term.Range range = part.term().range(part.column().operands());
    BigInteger bound =
        part.column().by() == null
            ? range.high().subtract(range.low())
            : range.magnitude().shiftLeft(1);
    return bound.max(BigInteger.ONE);
  }

  /** The most readings that one stream can have in a window. */
  public static BigInteger events(Disclosure disclosure, long windowMillis) {
    long ticks = (windowMillis + disclosure.tickMillis() - 1) / disclosure.tickMillis();
    return BigInteger.valueOf(ticks).multiply(BigInteger.valueOf(disclosure.maxEventsPerTick()));
  }
}
