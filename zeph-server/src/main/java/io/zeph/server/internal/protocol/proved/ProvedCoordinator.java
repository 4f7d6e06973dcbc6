package io.zeph.server.internal.protocol.proved;

import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.CoordinatorProtocol;
import io.zeph.server.internal.coordinator.OpenRounds;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.ProofAnswer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Receives controllers' proofs. Each controller has the plan, whose roster is its one stream. */
public final class ProvedCoordinator implements CoordinatorProtocol {
  private final CoordinatorContext context;
  private final ProvedRound.Tables tables;
  private final ProofQueue queue = new ProofQueue();
  private @Nullable OpenRounds rounds;

  public ProvedCoordinator(CoordinatorContext context) {
    this.context = context;
    this.tables = new ProvedRound.Tables(context.store());
  }

  @Override
  public void subscribe(Dispatcher replies, OpenRounds open) {
    rounds = open;
    replies.onTagged(ProofAnswer.FORMAT, this::onAnswer);
  }

  @Override
  public void onInternal(ToCoordinator message, long now) {
    if (message instanceof ToCoordinator.Unprovable news) {
      rounds()
          .withRound(
              news.plan(),
              news.windowStart(),
              now,
              round -> ProvedRound.of(round).onUnprovable(news.cause()));
    }
  }

  @Override
  public void tick(long now) {
    queue.verifyDue(rounds(), now);
  }

  @Override
  public long dueAt() {
    return queue.dueAt();
  }

  @Override
  public boolean asksControllers() {
    return true;
  }

  @Override
  public RoundProtocol partIn(Round round) {
    return new ProvedRound(round, tables, queue);
  }

  @Override
  public void publish(LivePlan plan, @Nullable LivePlan parent) {
    context.rosters().publishToControllers(plan, parent);
  }

  @Override
  public void resendPlan(LivePlan plan, int requestPartition) {
    context.rosters().resendToControllers(plan, requestPartition);
  }

  @Override
  public void retire(LivePlan plan, Broadcast.Retire notice) {
    context.outbox().toControllers(context.outbox().requestPartitionsOf(plan.parties()), notice);
  }

  private Optional<Rejection> onAnswer(ProofAnswer answer, byte[] bytes, long now) {
    LivePlan plan = context.plan(answer.plan()).orElse(null);
    if (plan == null) {
      return Optional.of(Rejection.UNKNOWN_PLAN);
    }
    if (!plan.isFromPartyOf(answer.party(), List.of(), channel -> Tags.hasHmac(bytes, channel))) {
      return Optional.of(Rejection.FORGED);
    }
    return rounds()
        .offer(
            answer.plan(),
            answer.windowStart(),
            now,
            round ->
                round.protocol() instanceof ProvedRound proved
                    ? proved.onAnswer(answer)
                    : Optional.of(Rejection.WRONG_SET));
  }

  private OpenRounds rounds() {
    return Objects.requireNonNull(rounds);
  }
}
