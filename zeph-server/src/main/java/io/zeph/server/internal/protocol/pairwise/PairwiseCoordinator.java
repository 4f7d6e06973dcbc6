package io.zeph.server.internal.protocol.pairwise;

import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.CoordinatorProtocol;
import io.zeph.server.internal.coordinator.OpenRounds;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Token;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Receives controllers' window tokens. Each controller has the plan with its whole roster. */
public final class PairwiseCoordinator implements CoordinatorProtocol {
  private final CoordinatorContext context;

  public PairwiseCoordinator(CoordinatorContext context) {
    this.context = context;
  }

  @Override
  public void subscribe(Dispatcher replies, OpenRounds rounds) {
    replies.onTagged(Token.FORMAT, (token, bytes, now) -> onToken(token, bytes, now, rounds));
  }

  @Override
  public boolean asksControllers() {
    return true;
  }

  @Override
  public RoundProtocol partIn(Round round) {
    return new PairwiseRound(round);
  }

  @Override
  public void resendPlan(LivePlan plan, int requestPartition) {
    context.rosters().resendToControllers(plan, requestPartition);
  }

  @Override
  public void publish(LivePlan plan, @Nullable LivePlan parent) {
    context.rosters().publishToControllers(plan, parent);
  }

  @Override
  public void retire(LivePlan plan, Broadcast.Retire notice) {
    context.outbox().toControllers(context.outbox().requestPartitionsOf(plan.parties()), notice);
  }

  private Optional<Rejection> onToken(Token token, byte[] bytes, long now, OpenRounds rounds) {
    LivePlan plan = context.plan(token.plan()).orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    Optional<PlanMember> member = plan.firstMemberOf(token.party());
    if (member.isEmpty() || !Tags.hasGmac(bytes, plan.channel(member.get()), token.nonce())) {
      return Optional.of(Rejection.FORGED);
    }
    return rounds.offer(
        token.plan(),
        token.windowStart(),
        now,
        round ->
            round.protocol() instanceof PairwiseRound pairwise
                ? pairwise.onToken(token)
                : Optional.of(Rejection.WRONG_SET));
  }
}
