package io.zeph.server.internal.protocol.twoserver;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.coordinator.AwaitedAnswers;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.coordinator.ThirdPartyAnswers;
import io.zeph.server.internal.coordinator.WindowSet;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.wire.Words;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One window: a valid report puts a stream into the set, the light server is told who is missing,
 * and its pads open the shards' totals.
 */
final class TwoServerRound implements RoundProtocol {
  private static final SecureRandom RANDOM = new SecureRandom();

  /**
   * Empty lists stand for what has not come yet.
   *
   * @param noise this server's own, stored so that a crash cannot bring a second draw
   */
  record Pending(Words noise, List<Bytes> totals, List<Bytes> pads) {}

  private final Round round;
  private final CoordinatorContext context;
  private final LivePlan plan;
  private final Table<Pending> table;
  private final RenewedConsents consents;
  private boolean reminded;
  private boolean consentsResent;
  private long renewalsWhenAsked;
  private @Nullable Runnable onRenewal;

  TwoServerRound(Round round, Table<Pending> table, RenewedConsents consents) {
    this.round = round;
    this.context = round.context();
    this.plan = round.plan();
    this.table = table;
    this.consents = consents;
  }

  /** Each server adds a whole draw, so that either one suffices. */
  static NoiseShares noise(int lightServers) {
    return NoiseShares.wholeDraws(lightServers + 1);
  }

  @Override
  public boolean joinsOnReady() {
    return false;
  }

  @Override
  public AwaitedAnswers answersFor(WindowSet set) {
    return AwaitedAnswers.ofThirdParties(round);
  }

  @Override
  public Bytes announce(WindowSet set) {
    long[] noise = new RoundOutput(plan.opened()).drawNoise(round.window(), RANDOM);
    table.put(round.key(), new Pending(Words.wrap(noise), List.of(), List.of()));
    return ask(set);
  }

  Optional<Rejection> onAnswer(LightAnswer answer, long now) {
    if (!round.isFixedTo(answer.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    AwaitedAnswers answers = round.fixed().answers();
    Refusal refusal = answer.refusal();
    if (refusal == null && !fits(answer.pads())) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (refusal == null && answers.add(answer.lightServer(), Bytes.EMPTY)) {
      Pending old = pending();
      update(new Pending(old.noise(), old.totals(), answer.pads()));
    } else if (refusal != null && answers.awaits(answer.lightServer())) {
      context.service().counters().add(ServerCounters.Event.TRUSTEE_REFUSALS, refusal.code(), 1);
      switch (refusal) {
        case UNKNOWN_PLAN -> supplyPlan(now);
        case CONSENT_MISSING -> supplyConsent(now);
        case BUDGET_EXHAUSTED -> round.fail(Withheld.BUDGET_EXHAUSTED);
        case INTERVAL_SPENT -> round.fail(Withheld.INTERVAL_SPENT);
        default -> round.fail(ThirdPartyAnswers.reasonFor(refusal));
      }
    }
    return Optional.empty();
  }

  @Override
  public void addShardTotal(ToCoordinator.ShardTotal total) {
    Pending old = pending();
    List<Bytes> totals =
        RoundOutput.plus(old.totals(), ((ToCoordinator.ReportTotals) total).totals());
    update(new Pending(old.noise(), totals, old.pads()));
  }

  @Override
  public NoiseShares noise(WindowSet set) {
    return noise(plan.thirdPartyIds().size());
  }

  @Override
  public Duration answerTimeout() {
    return context.service().timing().trusteeTimeout();
  }

  @Override
  public Withheld onAnswerTimeout() {
    return onRenewal != null ? Withheld.TRUSTEE_REFUSED : Withheld.TRUSTEE_MISSING;
  }

  @Override
  public void remind() {
    ask(round.fixed().set());
  }

  @Override
  public void onDormant() {
    if (onRenewal != null) {
      consents.forget(plan.id(), onRenewal);
    }
  }

  /** Nobody has been asked yet. */
  @Override
  public void onAbandon() {}

  @Override
  public void delete() {
    table.delete(round.key());
    onDormant();
  }

  /** Stores what has come, and ends the window if that was the last part. */
  private void update(Pending pending) {
    table.put(round.key(), pending);
    if (round.hasAllParts()) {
      new TotalsDecoder(plan, round.window(), pending)
          .decode(round.fixed().set())
          .ifPresentOrElse(round::release, () -> round.fail(Withheld.UNDECODABLE));
    }
  }

  /** A light server leaves out the pads of holder bits that too few owners have given. */
  private boolean fits(List<Bytes> pads) {
    int rows = plan.opened().rows().size();
    return pads.size() == rows || pads.size() == rows + plan.roundBits().labels().size();
  }

  /** Gives a light server that lacks the plan all that it needs, once. */
  private void supplyPlan(long now) {
    if (!reminded) {
      reminded = true;
      context.rosters().resendToThirdParties(plan, now);
      context.rosters().finish(plan);
      ask(round.fixed().set());
      context.outbox().requestCommit();
    }
  }

  /** Asks again: first after resending the stored consents, and later whenever a new one comes. */
  private void supplyConsent(long now) {
    WindowSet set = round.fixed().set();
    if (!consentsResent) {
      consentsResent = true;
      consents.resend(plan.id(), now);
      ask(set);
      context.outbox().requestCommit();
    } else if (onRenewal == null) {
      Runnable askAgain =
          () -> {
            onRenewal = null;
            ask(set);
          };
      onRenewal = askAgain;
      consents.after(plan.id(), renewalsWhenAsked, askAgain);
    }
  }

  /** Sends the light server the members that are not in the set, and returns the set's hash. */
  private Bytes ask(WindowSet set) {
    renewalsWhenAsked = consents.count(plan.id());
    BitSet dropouts = BitSet.valueOf(set.bits().asBuffer());
    dropouts.flip(0, plan.members().size());
    Bytes lightServer = plan.thirdPartyIds().get(0);
    MacKey channel = plan.thirdPartyChannel(lightServer).orElseThrow();
    Dropouts question =
        Dropouts.tagged(plan.id(), plan.route(), lightServer, round.window(), dropouts, channel);
    BitSet withoutBits = BitSet.valueOf(set.provers().asBuffer());
    if (!withoutBits.isEmpty()) {
      withoutBits.flip(0, plan.members().size());
      question = question.withBitsExcept(withoutBits, channel);
    }
    context.outbox().toTrustees(Dropouts.FORMAT.encode(question));
    return question.setHash();
  }

  private Pending pending() {
    return table.get(round.key()).orElseThrow();
  }
}
