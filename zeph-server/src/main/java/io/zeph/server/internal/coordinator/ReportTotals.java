package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.Term;
import io.zeph.shared.internal.wire.Words;
import java.security.SecureRandom;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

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

  private final Desk desk;
  private final LivePlan plan;
  private final Window round;
  private final Key key;
  private boolean reminded;

  ReportTotals(Desk desk, LivePlan plan, Window round, Key key) {
    this.desk = desk;
    this.plan = plan;
    this.round = round;
    this.key = key;
  }

  /** Asks the light server, and returns the hash of the set. */
  Bytes begin(Membership members) {
    desk.reportTotals.put(
        key, new Pending(Words.wrap(output().drawNoise(round, RANDOM)), List.of(), List.of()));
    return ask(members);
  }

  /** Gives a light server that lacks the plan all that it needs, once. */
  void remind(Membership members, long now) {
    if (!reminded) {
      reminded = true;
      desk.papers.resend(plan.id(), now);
      ask(members);
      desk.post.hurry();
    }
  }

  void addTotals(List<Bytes> totals) {
    Pending old = pending();
    desk.reportTotals.put(
        key, new Pending(old.noise(), RoundOutput.plus(old.totals(), totals), old.pads()));
  }

  void setPads(List<Bytes> pads) {
    Pending old = pending();
    desk.reportTotals.put(key, new Pending(old.noise(), old.totals(), pads));
  }

  /** The output, unless the light server's pads leave a total that the proofs rule out. */
  Optional<Words> open(Membership members) {
    Pending pending = pending();
    List<Bytes> offsets =
        plan.seats().stream()
            .filter(seat -> members.contains(seat.index()))
            .map(seat -> Objects.requireNonNull(seat.reporter()).offset())
            .toList();
    Bytes offset = Reports.addScalars(offsets);
    Bytes name = RoundOutput.nameOf(plan.plan().deployment(), round);
    RoundOutput output = output();
    List<Term.Range> ranges = output.ranges(offsets.size());
    long[] noise = pending.noise().array();
    long[] values = new long[noise.length];
    for (int row = 0; row < values.length; row++) {
      OptionalLong total =
          Reports.open(
              name,
              output.rows().get(row),
              pending.totals().get(row),
              offset,
              pending.pads().get(row),
              noise[row],
              ranges.get(row).low().longValueExact(),
              ranges.get(row).high().longValueExact());
      if (total.isEmpty()) {
        return Optional.empty();
      }
      values[row] = total.getAsLong();
    }
    return Optional.of(Words.wrap(values));
  }

  void delete() {
    desk.reportTotals.delete(key);
  }

  private Bytes ask(Membership members) {
    BitSet dropouts = BitSet.valueOf(members.set().asBuffer());
    dropouts.flip(0, plan.seats().size());
    Bytes lightServer = plan.trusteeIds().get(0);
    Dropouts question =
        Dropouts.tagged(
            plan.id(),
            plan.route(),
            lightServer,
            round,
            dropouts,
            plan.trusteeChannel(lightServer).orElseThrow());
    desk.post.toTrustees(Dropouts.FORMAT.encode(question));
    return question.setHash();
  }

  private Pending pending() {
    return desk.reportTotals.get(key).orElseThrow();
  }

  private RoundOutput output() {
    return new RoundOutput(plan.query().outputMap());
  }
}
