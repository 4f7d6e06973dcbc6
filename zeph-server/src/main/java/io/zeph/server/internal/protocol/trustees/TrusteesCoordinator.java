package io.zeph.server.internal.protocol.trustees;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.CoordinatorProtocol;
import io.zeph.server.internal.coordinator.OpenRounds;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.coordinator.ThirdPartyAnswers;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.schema.Protocol;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes controllers' masked tokens, and the trustees' answers that take the masks off. */
public final class TrusteesCoordinator implements CoordinatorProtocol {
  private final CoordinatorContext context;
  private final HeldTokens tokens;
  private final Assignments assignments;

  /**
   * Parties whose tags a trustee has refused, and who are left out of later sets. After a restart,
   * each costs one more window.
   */
  private final Set<Bytes> blamedParties = Caches.set(100_000);

  public TrusteesCoordinator(CoordinatorContext context) {
    this.context = context;
    this.tokens = new HeldTokens(context.store());
    this.assignments = new Assignments(context);
  }

  @Override
  public void subscribe(Dispatcher replies, OpenRounds rounds) {
    replies.onTagged(MaskedToken.FORMAT, (token, bytes, now) -> onToken(token, bytes, now, rounds));
    replies.onTagged(
        TrusteeAnswer.FORMAT, (answer, bytes, now) -> onAnswer(answer, bytes, now, rounds));
  }

  @Override
  public boolean asksControllers() {
    return true;
  }

  @Override
  public boolean spendsBeforeFixing() {
    return true;
  }

  @Override
  public RoundProtocol partIn(Round round) {
    return new TrusteesRound(round, tokens, blamedParties);
  }

  @Override
  public void resendPlan(LivePlan plan, int requestPartition) {
    assignments.resend(plan, requestPartition);
  }

  @Override
  public void publish(LivePlan plan, @Nullable LivePlan parent) {
    context.rosters().publishToThirdParties(plan, parent);
    assignments.publish(plan, parent);
  }

  @Override
  public void retire(LivePlan plan, Broadcast.Retire notice) {
    ServerOutbox outbox = context.outbox();
    outbox.toControllers(outbox.requestPartitionsOf(plan.parties()), notice);
    outbox.toTrustees(Broadcast.FORMAT.encode(notice));
  }

  private Optional<Rejection> onToken(
      MaskedToken token, byte[] bytes, long now, OpenRounds rounds) {
    LivePlan plan = context.plan(token.plan()).orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    Descriptor descriptor = token.descriptor();
    int width = plan.plan().outputWidth();
    if (plan.plan().protocol() != Protocol.TRUSTEES
        || !descriptor.isShapedFor(plan.thirdPartyIds().size(), width)
        || descriptor.members().stream().anyMatch(member -> plan.members().find(member) == null)
        || descriptor.positions().findAny().isEmpty()
        || token.values().length() != descriptor.positions().count() * width) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!plan.isFromPartyOf(
        token.party(),
        descriptor.members(),
        channel -> Tags.hasGmac(bytes, channel, token.nonce()))) {
      return Optional.of(Rejection.FORGED);
    }
    HeldTokens.HeldToken held = new HeldTokens.HeldToken(descriptor, token.values());
    long start = token.windowStart();
    boolean open =
        rounds.withRound(
            plan.id(),
            start,
            now,
            round -> {
              if (partOf(round).onToken(held, now)) {
                rounds.noteProgress(plan, start, now);
              }
            });
    if (!open && rounds.onLateToken(plan, start, held.members(), now)) {
      tokens.add(Key.of(plan.id()).and(start), held);
    }
    return Optional.empty();
  }

  private Optional<Rejection> onAnswer(
      TrusteeAnswer answer, byte[] bytes, long now, OpenRounds rounds) {
    Optional<Rejection> rejection =
        ThirdPartyAnswers.verify(
            context, Protocol.TRUSTEES, answer.plan(), answer.trustee(), bytes);
    return rejection.isPresent()
        ? rejection
        : rounds.offer(
            answer.plan(), answer.windowStart(), now, round -> partOf(round).onAnswer(answer, now));
  }

  private static TrusteesRound partOf(Round round) {
    return (TrusteesRound) round.protocol();
  }
}
