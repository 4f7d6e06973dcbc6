package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.CoordinatorProtocol;
import io.zeph.server.internal.coordinator.OpenRounds;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.coordinator.ThirdPartyAnswers;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Dispatcher;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Table;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.schema.Protocol;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a light server's answers and receipts, and passes renewed consents on to it. */
public final class TwoServerCoordinator implements CoordinatorProtocol {
  private final CoordinatorContext context;
  private final Table<TwoServerRound.Pending> totals;
  private final RenewedConsents consents;

  public TwoServerCoordinator(CoordinatorContext context) {
    this.context = context;
    this.totals =
        new Table<>(context.store(), FormatId.TOTAL_OF_REPORTS, TwoServerRound.Pending.class);
    this.consents = new RenewedConsents(context.store(), context.outbox());
  }

  @Override
  public void subscribe(Dispatcher replies, OpenRounds rounds) {
    replies.onTagged(
        LightAnswer.FORMAT, (answer, bytes, now) -> onAnswer(answer, bytes, now, rounds));
    replies.onTagged(KeyReceipt.FORMAT, this::onReceipt);
  }

  @Override
  public void onInternal(ToCoordinator message, long now) {
    if (message instanceof ToCoordinator.Renewed renewed
        && context.plan(renewed.plan()).isPresent()) {
      consents.add(renewed);
    }
  }

  @Override
  public boolean asksControllers() {
    return false;
  }

  @Override
  public RoundProtocol partIn(Round round) {
    return new TwoServerRound(round, totals, consents);
  }

  @Override
  public void publish(LivePlan plan, @Nullable LivePlan parent) {
    context.rosters().publishToThirdParties(plan, parent);
    context.rosters().finish(plan);
  }

  /** No controller ever gets the plan. */
  @Override
  public void resendPlan(LivePlan plan, int requestPartition) {}

  @Override
  public void retire(LivePlan plan, Broadcast.Retire notice) {
    context.outbox().toTrustees(Broadcast.FORMAT.encode(notice));
    consents.remove(plan.id());
  }

  private Optional<Rejection> onAnswer(
      LightAnswer answer, byte[] bytes, long now, OpenRounds rounds) {
    Optional<Rejection> rejection =
        ThirdPartyAnswers.verify(
            context, Protocol.TWO_SERVER, answer.plan(), answer.lightServer(), bytes);
    return rejection.isPresent()
        ? rejection
        : rounds.offer(
            answer.plan(),
            answer.windowStart(),
            now,
            round -> ((TwoServerRound) round.protocol()).onAnswer(answer, now));
  }

  /**
   * A light server can write only to the replies topic, so its receipts are forwarded from here.
   */
  private Optional<Rejection> onReceipt(KeyReceipt receipt, byte[] bytes, long now) {
    ServiceContext service = context.service();
    boolean authentic =
        service.trustees(now).stream()
            .map(Identity::keys)
            .filter(keys -> keys.id().equals(receipt.lightServer()))
            .map(keys -> KeyReceipt.channel(service.agreement(keys), receipt.lightServer()))
            .anyMatch(channel -> Tags.hasHmac(bytes, channel));
    if (!authentic) {
      return Optional.of(Rejection.FORGED);
    }
    if (!Reports.isAvailable()
        || !Reports.isPoint(receipt.commitment())
        || !Reports.isScalar(receipt.offset())) {
      return Optional.of(Rejection.MALFORMED);
    }
    context.outbox().toManager(new Command.Register(receipt));
    return Optional.empty();
  }
}
