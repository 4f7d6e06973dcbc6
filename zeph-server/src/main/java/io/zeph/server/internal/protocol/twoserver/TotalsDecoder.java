package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.coordinator.WindowSet;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.RoundBits;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Term;
import io.zeph.shared.internal.wire.Words;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntPredicate;

/**
 * Decrypts a window's totals with the light server's answer. That gives points on a curve, so each
 * number is then found by a search.
 */
final class TotalsDecoder {
  private final LivePlan plan;
  private final Window window;
  private final TwoServerRound.Pending pending;

  TotalsDecoder(LivePlan plan, Window window, TwoServerRound.Pending pending) {
    this.plan = plan;
    this.window = window;
    this.pending = pending;
  }

  /** The output, unless the pads leave a total that the devices' proofs rule out. */
  Optional<Words> decode(WindowSet set) {
    RoundOutput output = new RoundOutput(plan.opened());
    List<Bytes> offsets = offsets(set::contains);
    Optional<long[]> rows =
        open(0, output.rows(), offsets, pending.noise().array(), output.ranges(offsets.size()));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    long[] values = Arrays.copyOf(rows.get(), plan.plan().outputWidth());
    if (pending.pads().size() > output.rows().size()) {
      RoundBits bits = plan.roundBits();
      int size = bits.labels().size();
      List<Bytes> provers = offsets(set::isProver);
      Term.Range range = new Term.Range(BigInteger.ZERO, BigInteger.valueOf(provers.size()));
      open(
              output.rows().size(),
              bits.rows(),
              provers,
              new long[size],
              Collections.nCopies(size, range))
          .ifPresent(totals -> bits.write(totals, values));
    }
    return Optional.of(Words.wrap(values));
  }

  private Optional<long[]> open(
      int first,
      List<List<Bytes>> rows,
      List<Bytes> offsets,
      long[] noise,
      List<Term.Range> ranges) {
    Bytes offset = Reports.addScalars(offsets);
    Bytes name = RoundOutput.nameOf(plan.plan().deployment(), window);
    long[] values = new long[rows.size()];
    for (int row = 0; row < values.length; row++) {
      OptionalLong total =
          Reports.open(
              name,
              rows.get(row),
              pending.totals().get(first + row),
              offset,
              pending.pads().get(first + row),
              noise[row],
              ranges.get(row).low().longValueExact(),
              ranges.get(row).high().longValueExact());
      if (total.isEmpty()) {
        return Optional.empty();
      }
      values[row] = total.getAsLong();
    }
    return Optional.of(values);
  }

  private List<Bytes> offsets(IntPredicate members) {
    return plan.members().stream()
        .filter(member -> members.test(member.index()))
        .map(member -> Objects.requireNonNull(member.reporter()).offset())
        .toList();
  }
}
