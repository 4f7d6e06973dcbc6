package io.zeph.shared.internal.report;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.shared.internal.plan.NoiseSamplers;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Term;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** What the two servers open in each round of a plan. */
public final class RoundOutput {
  /** Over all rows. A round is decoded in one step, which should end inside a Kafka transaction. */
  public static final long MAX_SPANS = 1L << 42;

  private final OutputMap map;
  private final List<List<Bytes>> rows = new ArrayList<>();

  public RoundOutput(OutputMap map) {
    this.map = map;
    for (Opening opening : map.disclosure().openings()) {
      for (List<Integer> elements : opening.rows()) {
        rows.add(
            elements.stream()
                .map(element -> ReportLayout.label(opening.column(), element))
                .toList());
      }
    }
  }

  /** What a round's pads are bound to. */
  public static Bytes nameOf(String deployment, Window round) {
    return Hashes.sha256("zeph/v1/round", Bytes.utf8(deployment).toArray(), round.toArray());
  }

  /** The sum of two totals by row, in which an empty one stands for zero. */
  public static List<Bytes> plus(List<Bytes> one, List<Bytes> other) {
    return one.isEmpty()
        ? other
        : IntStream.range(0, one.size())
            .mapToObj(row -> Reports.addPoints(List.of(one.get(row), other.get(row))))
            .toList();
  }

  /** For each row, the labels of the slots that it adds up. */
  public List<List<Bytes>> rows() {
    return Collections.unmodifiableList(rows);
  }

  /** One server's noise for each row, which is a whole draw, since the other may add none. */
  public long[] drawNoise(Window round, SecureRandom random) {
    return map.disclosure().noisy()
        ? NoiseSamplers.draw(Sensitivity.noiseScales(map, round.length()), random)
        : new long[rows.size()];
  }

  /** Where each row's total over so many proved reports lies, with both servers' noise. */
  public List<Term.Range> ranges(int reports) {
    return Sensitivity.ranges(map, reports);
  }

  /** The widest row, if the totals over so many reports would together take too long to decode. */
  public Optional<OutputMap.Row> undecodable(int reports) {
    List<BigInteger> spans =
        ranges(reports).stream().map(range -> range.high().subtract(range.low())).toList();
    BigInteger all = spans.stream().reduce(BigInteger.ZERO, BigInteger::add);
    return all.compareTo(BigInteger.valueOf(MAX_SPANS)) > 0
        ? Optional.of(map.rows().get(spans.indexOf(Collections.max(spans))))
        : Optional.empty();
  }
}
