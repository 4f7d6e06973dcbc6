package io.zeph.server.internal.protocol.pairwise;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import io.zeph.server.internal.coordinator.AwaitedAnswers;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.coordinator.Round;
import io.zeph.server.internal.coordinator.RoundProtocol;
import io.zeph.server.internal.coordinator.SetAnnouncer;
import io.zeph.server.internal.coordinator.WindowSet;
import io.zeph.server.internal.coordinator.WindowSum;
import io.zeph.server.internal.message.NoiseShares;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.message.ToShard;
import io.zeph.server.internal.message.Withheld;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Disclosure;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One window: the controllers are told its member set, and each answers with a window token. */
final class PairwiseRound implements RoundProtocol {
  private final Round round;
  private final CoordinatorContext context;
  private final LivePlan plan;
  private final WindowSum sum;

  PairwiseRound(Round round) {
    this.round = round;
    this.context = round.context();
    this.plan = round.plan();
    this.sum = new WindowSum(round);
  }

  @Override
  public boolean joinsOnReady() {
    return true;
  }

  @Override
  public AwaitedAnswers answersFor(WindowSet set) {
    return AwaitedAnswers.ofControllers(round, set);
  }

  @Override
  public Bytes announce(WindowSet set) {
    return new SetAnnouncer(round).announce(set, round.flags()::wasAsked);
  }

  @Override
  public void restore() {
    sum.restore();
  }

  Optional<Rejection> onToken(Token token) {
    if (!round.isFixedTo(token.setHash())) {
      return Optional.of(Rejection.WRONG_SET);
    }
    AwaitedAnswers answers = round.fixed().answers();
    Disclosure disclosure = plan.disclosure();
    if (token.values().length() != plan.plan().outputWidth()
        || !answers.fits(token.sealedPad())
        || token.payloadKeys().size() != disclosure.rawAttributes().size()
        || !token.payloadKeys().stream().allMatch(this::coversWindow)) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!answers.add(token.party(), token.sealedPad())) {
      return Optional.empty();
    }
    if (disclosure.scope() == Disclosure.Scope.EVENTS) {
      revealReadings(token);
    } else {
      sum.add(token.values());
    }
    return Optional.empty();
  }

  @Override
  public void addShardTotal(ToCoordinator.ShardTotal total) {
    sum.add((ToCoordinator.Partial) total);
  }

  @Override
  public NoiseShares noise(WindowSet set) {
    return NoiseShares.ofOwners(set.countedOwners(), plan.plan().colluders());
  }

  @Override
  public Duration answerTimeout() {
    return context.service().timing().tokenTimeout();
  }

  @Override
  public Withheld onAnswerTimeout() {
    int missing = round.fixed().answers().missing();
    context.service().counters().add(ServerCounters.Event.CONTROLLERS_MISSING, "token", missing);
    return Withheld.TOKEN_MISSING;
  }

  @Override
  public void remind() {
    Round.Fixed fixed = round.fixed();
    new SetAnnouncer(round)
        .announce(fixed.set(), member -> fixed.answers().awaits(plan.member(member).party()));
  }

  @Override
  public void onDormant() {
    if (!round.isFixed()) {
      onAbandon();
    }
  }

  @Override
  public void onAbandon() {
    new SetAnnouncer(round).callOff(round.flags()::wasAsked);
  }

  @Override
  public void delete() {
    sum.delete();
  }

  /** The token holds the keys to one public stream's readings, which its shard writes as rows. */
  private void revealReadings(Token token) {
    context
        .outbox()
        .toShards(
            plan.shards(),
            new ToShard.Reveal(plan.id(), round.window(), token.payloadKeys(), token.values()));
    round.endRevealed();
  }

  private boolean coversWindow(List<Bytes> keys) {
    long tickMillis = plan.disclosure().tickMillis();
    try {
      ReleasedPayloadKeys.of(
          round.window().start() / tickMillis, round.window().end() / tickMillis, keys);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
