package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.RoundBits;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Term;
import io.zeph.shared.internal.wire.Words;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One window of a two-server plan once its set is fixed: the shards' totals, and the light server's
 * pads.
 */
final class ReportTotals {
  private static final SecureRandom RANDOM = new SecureRandom();

  /**
   * Empty lists stand for what has not come yet.
   *
   * @param noise the heavy server's own, stored so that a crash cannot bring a second draw
   */
  record Pending(Words noise, List<Bytes> totals, List<Bytes> pads) {}

  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Window round;
  private final Key key;
  private boolean reminded;
  private boolean consentsResent;
  private long renewalsWhenAsked;
  private @Nullable Runnable onRenewal;

  ReportTotals(CoordinatorContext context, LivePlan plan, Window round, Key key) {
    this.context = context;
    this.plan = plan;
    this.round = round;
    this.key = key;
  }

  /** Asks the light server, and returns the hash of the set. */
  Bytes begin(WindowSet members) {
    context.reportTotals.put(
        key, new Pending(Words.wrap(output().drawNoise(round, RANDOM)), List.of(), List.of()));
    return ask(members);
  }

  /** Gives a light server that lacks the plan all that it needs, once. */
  void remind(WindowSet members, long now) {
    if (!reminded) {
      reminded = true;
      context.papers.resend(plan.id(), now);
      ask(members);
      context.outbox.requestCommit();
    }
  }

  /** Asks again once the light server has the consents that it lost, or a new one. */
  void supplyConsent(WindowSet members, long now) {
    if (!consentsResent) {
      consentsResent = true;
      context.consents.resend(plan.id(), now);
      ask(members);
      context.outbox.requestCommit();
    } else if (onRenewal == null) {
      Runnable askAgain =
          () -> {
            onRenewal = null;
            ask(members);
          };
      onRenewal = askAgain;
      context.consents.after(plan.id(), renewalsWhenAsked, askAgain);
    }
  }

  boolean awaitsConsent() {
    return onRenewal != null;
  }

  void addTotals(List<Bytes> totals) {
    Pending old = pending();
    context.reportTotals.put(
        key, new Pending(old.noise(), RoundOutput.plus(old.totals(), totals), old.pads()));
  }

  void setPads(List<Bytes> pads) {
    Pending old = pending();
    context.reportTotals.put(key, new Pending(old.noise(), old.totals(), pads));
  }

  /** A light server leaves out the pads of holder bits that too few owners have given. */
  boolean fits(List<Bytes> pads) {
    int rows = plan.opened().rows().size();
    return pads.size() == rows || pads.size() == rows + plan.roundBits().labels().size();
  }

  /** The output, unless the light server's pads leave a total that the proofs rule out. */
  Optional<Words> open(WindowSet members) {
    Pending pending = pending();
    RoundOutput output = output();
    List<Bytes> offsets = offsets(members::contains);
    Optional<long[]> rows =
        open(
            pending,
            0,
            output.rows(),
            offsets,
            pending.noise().array(),
            output.ranges(offsets.size()));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    long[] values = Arrays.copyOf(rows.get(), plan.plan().outputWidth());
    if (pending.pads().size() > output.rows().size()) {
      RoundBits bits = plan.roundBits();
      int size = bits.labels().size();
      List<Bytes> provers = offsets(members::isProver);
      Term.Range range = new Term.Range(BigInteger.ZERO, BigInteger.valueOf(provers.size()));
      open(
              pending,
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
      Pending pending,
      int first,
      List<List<Bytes>> rows,
      List<Bytes> offsets,
      long[] noise,
      List<Term.Range> ranges) {
    Bytes offset = Reports.addScalars(offsets);
    Bytes name = RoundOutput.nameOf(plan.plan().deployment(), round);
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

  private List<Bytes> offsets(IntPredicate seats) {
    return plan.seats().stream()
        .filter(seat -> seats.test(seat.index()))
        .map(seat -> Objects.requireNonNull(seat.reporter()).offset())
        .toList();
  }

  void delete() {
    context.reportTotals.delete(key);
    if (onRenewal != null) {
      context.consents.forget(plan.id(), onRenewal);
    }
  }

  private Bytes ask(WindowSet members) {
    renewalsWhenAsked = context.consents.count(plan.id());
    BitSet dropouts = BitSet.valueOf(members.set().asBuffer());
    dropouts.flip(0, plan.seats().size());
    Bytes lightServer = plan.trusteeIds().get(0);
    MacKey channel = plan.trusteeChannel(lightServer).orElseThrow();
    Dropouts question =
        Dropouts.tagged(plan.id(), plan.route(), lightServer, round, dropouts, channel);
    BitSet withoutBits = BitSet.valueOf(members.provers().asBuffer());
    if (!withoutBits.isEmpty()) {
      withoutBits.flip(0, plan.seats().size());
      question = question.withBitsExcept(withoutBits, channel);
    }
    context.outbox.toTrustees(Dropouts.FORMAT.encode(question));
    return question.setHash();
  }

  private Pending pending() {
    return context.reportTotals.get(key).orElseThrow();
  }

  private RoundOutput output() {
    return new RoundOutput(plan.opened());
  }
}
