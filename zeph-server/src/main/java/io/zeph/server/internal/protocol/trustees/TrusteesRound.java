package io.zeph.server.internal.protocol.trustees;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.coordinator.AwaitedAnswers;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.LateStreams;
import io.zeph.server.internal.coordinator.MemberFlags;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.coordinator.SetAnnouncer;
import io.zeph.server.internal.coordinator.ThirdPartyAnswers;
import io.zeph.server.internal.coordinator.WindowSet;
import io.zeph.server.internal.coordinator.WindowSum;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.wire.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One window: a party agrees by sending its masked tokens, the member set goes to the trustees, and
 * their answers remove the masks. Each token is stored until the window ends, since its stream may
 * still be excluded, or a trustee may need the set again.
 */
final class TrusteesRound implements RoundProtocol {

  /** A set that the trustees have been shown, and the total of its tokens. */
  private record Shown(Bytes setHash, Words total) {}

  private final Round round;
  private final CoordinatorContext context;
  private final LivePlan plan;
  private final MemberFlags flags;
  private final WindowSum sum;
  private final HeldTokens tokens;
  private final Set<Bytes> blamedParties;
  private final Set<Bytes> remindedTrustees = new HashSet<>();

  TrusteesRound(Round round, HeldTokens tokens, Set<Bytes> blamedParties) {
    this.round = round;
    this.context = round.context();
    this.plan = round.plan();
    this.flags = round.flags();
    this.sum = new WindowSum(round);
    this.tokens = tokens;
    this.blamedParties = blamedParties;
    if (round.attempt() > 0) {
      tokens.forEach(round.key(), token -> token.members().forEach(flags::setKept));
    }
  }

  @Override
  public boolean joinsOnReady() {
    return false;
  }

  /**
   * Keeps each member's first token, and returns whether there was one. One that comes after the
   * set is fixed stays masked for ever.
   */
  boolean onToken(HeldTokens.HeldToken token, long now) {
    List<Integer> members = token.members();
    if (round.isFixed()) {
      members.stream()
          .filter(member -> !round.fixed().set().contains(member))
          .forEach(member -> round.note(member, LateStreams.State.OUT));
      return false;
    }
    if (members.stream().allMatch(member -> flags.has(member, MemberFlags.READY))
        || !tokens.add(round.key(), token)) {
      return false;
    }
    members.forEach(member -> flags.set(member, MemberFlags.READY));
    flags.save();
    round.fixIfSettled(now);
    return true;
  }

  @Override
  public void beforeFix() {
    // A token from an earlier attempt counts unless its controller or its shard objects.
    IntStream.range(0, plan.plan().seats())
        .filter(flags::isKept)
        .forEach(member -> flags.set(member, MemberFlags.READY));
    for (PlanMember member : blamedParties.isEmpty() ? Seats.<PlanMember>empty() : plan.members()) {
      if (blamedParties.contains(member.party())
          && flags.set(member.index(), MemberFlags.EXCLUDED)) {
        count(ServerCounters.Event.STREAMS_EXCLUDED, Refusal.INVALID_DESCRIPTOR);
      }
    }
    flags.save();
  }

  @Override
  public AwaitedAnswers answersFor(WindowSet set) {
    return AwaitedAnswers.ofThirdParties(round);
  }

  @Override
  public Bytes announce(WindowSet set) {
    Shown shown = showToTrustees(set);
    callOffMissingTokens();
    sum.start(shown.total());
    return shown.setHash();
  }

  @Override
  public void restore() {
    sum.restore();
  }

  Optional<Rejection> onAnswer(TrusteeAnswer answer, long now) {
    if (!round.isFixedTo(answer.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    AwaitedAnswers answers = round.fixed().answers();
    Refusal refusal = answer.refusal();
    if (refusal != null) {
      if (answers.awaits(answer.trustee())) {
        count(ServerCounters.Event.TRUSTEE_REFUSALS, refusal);
        if (refusal == Refusal.UNKNOWN_PLAN) {
          supplyPlan(answer.trustee(), now);
        } else {
          blame(answer.wrongTags());
          round.fail(ThirdPartyAnswers.reasonFor(refusal));
        }
      }
    } else if (answer.values().length() != plan.plan().outputWidth()
        || !answers.fits(answer.sealedPad())) {
      return Optional.of(Rejection.MALFORMED);
    } else if (answers.add(answer.trustee(), answer.sealedPad())) {
      sum.add(answer.values());
    }
    return Optional.empty();
  }

  @Override
  public void addShardTotal(ToCoordinator.ShardTotal total) {
    sum.add((ToCoordinator.Partial) total);
  }

  @Override
  public NoiseShares noise(WindowSet set) {
    return NoiseShares.wholeDraws(plan.thirdPartyIds().size());
  }

  @Override
  public Duration answerTimeout() {
    return context.service().timing().trusteeTimeout();
  }

  @Override
  public Withheld onAnswerTimeout() {
    return Withheld.TRUSTEE_MISSING;
  }

  @Override
  public void remind() {
    showToTrustees(round.fixed().set());
  }

  /** Tokens stay, and those that controllers still owe are still wanted. */
  @Override
  public void onDormant() {}

  @Override
  public void onAbandon() {
    callOffMissingTokens();
  }

  @Override
  public void delete() {
    sum.delete();
    tokens.delete(round.key());
  }

  private Shown showToTrustees(WindowSet set) {
    int width = plan.plan().outputWidth();
    int bits = plan.plan().holderBits();
    List<Descriptor> descriptors = new ArrayList<>();
    BitSet provers = new BitSet();
    BitSet shown = new BitSet();
    tokens.forEach(
        round.key(),
        token -> {
          Descriptor descriptor = token.descriptor();
          BitSet kept = new BitSet();
          descriptor
              .positions()
              .forEach(
                  at -> {
                    int member = descriptor.members().get(at);
                    if (set.contains(member) && !shown.get(member)) {
                      shown.set(member);
                      kept.set(at);
                      provers.set(member, descriptor.provesAt(at));
                    }
                  });
          if (!kept.isEmpty()) {
            descriptors.add(descriptor.only(kept));
          }
        });
    // Trustees leave the holder bits of these members masked, so the total must not have them.
    BitSet withoutBits = bits == 0 ? new BitSet() : set.withoutBits(provers);
    long[] total = new long[width];
    tokens.forEach(
        round.key(),
        token ->
            token
                .byPosition()
                .forEach(
                    (at, values) -> {
                      int member = token.descriptor().members().get(at);
                      if (shown.get(member)) {
                        shown.clear(member);
                        Words.wrap(
                                Arrays.copyOf(
                                    values, withoutBits.get(member) ? width - bits : width))
                            .addTo(total);
                      }
                    }));
    List<SetPart> parts =
        SetPart.of(
            plan.id(),
            plan.route(),
            plan.thirdPartyIds(),
            round.window(),
            descriptors,
            context.service().keys());
    parts.forEach(part -> context.outbox().toTrustees(SetPart.FORMAT.encode(part)));
    return new Shown(parts.get(0).header().hash(), Words.wrap(total));
  }

  /** Sends plan and set again, once, rather than give up a window that owners have paid for. */
  private void supplyPlan(Bytes trustee, long now) {
    if (remindedTrustees.add(trustee)) {
      context.rosters().resendToThirdParties(plan, now);
      remind();
      context.outbox().requestCommit();
    }
  }

  /** Notes the members whose tags a trustee has refused. Only trustees can check those. */
  private void blame(List<Integer> members) {
    members.stream()
        .filter(member -> member >= 0 && round.fixed().set().contains(member))
        .forEach(member -> blamedParties.add(plan.members().get(member).party()));
  }

  /** Tells controllers that still owe a token to spend nothing on it. */
  private void callOffMissingTokens() {
    new SetAnnouncer(round)
        .callOff(
            member ->
                flags.wasAsked(member)
                    && !flags.has(member, MemberFlags.READY | MemberFlags.REFUSED));
  }

  private void count(ServerCounters.Event event, Refusal reason) {
    context.service().counters().add(event, reason.code(), 1);
  }
}
