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
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.wire.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One window: a controller agrees by sending its masked token, the member set goes to the trustees,
 * and their answers remove the masks. Each token is stored until the window ends, since its stream
 * may still be excluded, or a trustee may need the set again.
 */
final class TrusteesRound implements RoundProtocol {
  record HeldToken(Descriptor descriptor, Words values) {}

  /** A set that the trustees have been shown, and the total of its tokens. */
  private record Shown(Bytes setHash, Words total) {}

  private final Round round;
  private final CoordinatorContext context;
  private final LivePlan plan;
  private final MemberFlags flags;
  private final WindowSum sum;
  private final Table<HeldToken> tokens;
  private final Set<Bytes> blamedControllers;
  private final Set<Bytes> remindedTrustees = new HashSet<>();

  TrusteesRound(Round round, Table<HeldToken> tokens, Set<Bytes> blamedControllers) {
    this.round = round;
    this.context = round.context();
    this.plan = round.plan();
    this.flags = round.flags();
    this.sum = new WindowSum(round);
    this.tokens = tokens;
    this.blamedControllers = blamedControllers;
    if (round.attempt() > 0) {
      tokens.scan(
          round.key().and(0),
          round.key().and(Integer.MAX_VALUE),
          token -> {
            flags.setKept(token.descriptor().member());
            return true;
          });
    }
  }

  @Override
  public boolean joinsOnReady() {
    return false;
  }

  /**
   * Keeps a member's first token, and returns whether this was it. One that comes after the set is
   * fixed stays masked for ever.
   */
  boolean onToken(MaskedToken token, long now) {
    int member = token.descriptor().member();
    if (round.isFixed() && !round.fixed().set().contains(member)) {
      round.note(member, LateStreams.State.OUT);
    }
    if (round.isFixed() || !flags.set(member, MemberFlags.READY)) {
      return false;
    }
    flags.save();
    tokens.put(round.key().and(member), new HeldToken(token.descriptor(), token.values()));
    round.fixIfSettled(now);
    return true;
  }

  @Override
  public void beforeFix() {
    // A token from an earlier attempt counts unless its controller or its shard objects.
    IntStream.range(0, plan.members().size())
        .filter(flags::isKept)
        .forEach(member -> flags.set(member, MemberFlags.READY));
    for (PlanMember member : blamedControllers.isEmpty() ? List.<PlanMember>of() : plan.members()) {
      if (blamedControllers.contains(member.controller())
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
    for (PlanMember member : plan.members()) {
      if (flags.has(member.index(), MemberFlags.READY) || flags.isKept(member.index())) {
        tokens.delete(round.key().and(member.index()));
      }
    }
  }

  private Shown showToTrustees(WindowSet set) {
    List<Descriptor> descriptors = new ArrayList<>();
    Words total = Words.EMPTY;
    BitSet provers = new BitSet();
    for (PlanMember member : plan.members()) {
      if (set.contains(member.index())) {
        HeldToken token = tokenOf(member.index());
        descriptors.add(token.descriptor());
        provers.set(member.index(), token.descriptor().proves());
        total = total.plus(token.values());
      }
    }
    if (plan.plan().holderBits() > 0) {
      total = withoutBitsOf(set.withoutBits(provers), total);
    }
    List<SetPart> parts =
        SetPart.of(
            plan.id(),
            plan.route(),
            plan.thirdPartyIds(),
            round.window(),
            descriptors,
            context.service().keys());
    parts.forEach(part -> context.outbox().toTrustees(SetPart.FORMAT.encode(part)));
    return new Shown(parts.get(0).header().hash(), total);
  }

  /** Trustees leave the holder bits of these members masked, so the total must not have them. */
  private Words withoutBitsOf(BitSet members, Words total) {
    long[] left = total.array().clone();
    for (int member : members.stream().toArray()) {
      long[] values = tokenOf(member).values().array();
      for (int word = left.length - plan.plan().holderBits(); word < left.length; word++) {
        left[word] -= values[word];
      }
    }
    return Words.wrap(left);
  }

  private HeldToken tokenOf(int member) {
    return tokens.get(round.key().and(member)).orElseThrow();
  }

  /** Sends plan and set again, once, rather than give up a window that owners have paid for. */
  private void supplyPlan(Bytes trustee, long now) {
    if (remindedTrustees.add(trustee)) {
      context.planMessages().resendToThirdParties(plan.id(), now);
      remind();
      context.outbox().requestCommit();
    }
  }

  /** Notes the members whose tags a trustee has refused. Only trustees can check those. */
  private void blame(List<Integer> members) {
    members.stream()
        .filter(member -> member >= 0 && round.fixed().set().contains(member))
        .forEach(member -> blamedControllers.add(plan.members().get(member).controller()));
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
