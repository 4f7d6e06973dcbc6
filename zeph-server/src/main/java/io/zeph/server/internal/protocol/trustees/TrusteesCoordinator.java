package io.zeph.server.internal.protocol.trustees;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.CoordinatorProtocol;
import io.zeph.server.internal.coordinator.OpenRounds;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.coordinator.ThirdPartyAnswers;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Caches;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Takes controllers' masked tokens, and the trustees' answers that take the masks off. */
public final class TrusteesCoordinator implements CoordinatorProtocol {
  private final CoordinatorContext context;
  private final Table<TrusteesRound.HeldToken> tokens;

  /**
   * Controllers whose tags a trustee has refused, and who are left out of later sets. After a
   * restart, each costs one more window.
   */
  private final Set<Bytes> blamedControllers = Caches.set(100_000);

  public TrusteesCoordinator(CoordinatorContext context) {
    this.context = context;
    this.tokens = new Table<>(context.store(), FormatId.HELD_TOKEN, TrusteesRound.HeldToken.class);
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
    return new TrusteesRound(round, tokens, blamedControllers);
  }

  @Override
  public void resendPlan(LivePlan plan, int requestPartition) {
    Partitions partitions = context.service().partitions();
    List<PlanMember> members =
        plan.members().stream()
            .filter(member -> partitions.ofController(member.controller()) == requestPartition)
            .toList();
    context
        .planMessages()
        .encodedPlan(plan.id())
        .ifPresent(
            encoded -> Assignments.send(context.service(), context.outbox(), encoded, members));
  }

  @Override
  public void retire(LivePlan plan, Broadcast.Retire notice) {
    ServerOutbox outbox = context.outbox();
    outbox.toControllers(outbox.requestPartitionsOf(plan.members()), notice);
    outbox.toTrustees(Broadcast.FORMAT.encode(notice));
  }

  private Optional<Rejection> onToken(
      MaskedToken token, byte[] bytes, long now, OpenRounds rounds) {
    LivePlan plan = context.plan(token.plan()).orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    int index = token.descriptor().member();
    if (plan.plan().protocol() != Protocol.TRUSTEES
        || index < 0
        || index >= plan.members().size()
        || !token.descriptor().isShapedFor(plan.thirdPartyIds().size())
        || token.values().length() != plan.plan().outputWidth()) {
      return Optional.of(Rejection.MALFORMED);
    }
    PlanMember member = plan.members().get(index);
    if (!member.controller().equals(token.controller())
        || !Tags.hasGmac(bytes, plan.channel(member), token.nonce())) {
      return Optional.of(Rejection.FORGED);
    }
    long start = token.windowStart();
    boolean open =
        rounds.withRound(
            plan.id(),
            start,
            now,
            round -> {
              if (partOf(round).onToken(token, now)) {
                rounds.noteProgress(plan, start, now);
              }
            });
    if (!open && rounds.onLateToken(plan, start, index, now)) {
      tokens.put(
          Key.of(plan.id()).and(start).and(index),
          new TrusteesRound.HeldToken(token.descriptor(), token.values()));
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
