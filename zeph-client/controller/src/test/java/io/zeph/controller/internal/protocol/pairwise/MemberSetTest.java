package io.zeph.controller.internal.protocol.pairwise;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.hour;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.ContextFixture;
import io.zeph.controller.internal.Deployment;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.noise.EarlyShares;
import io.zeph.crypto.internal.noise.Noise;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.NoiseSamplers;
import io.zeph.shared.internal.plan.Opening;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.wire.Words;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemberSetTest extends ContextFixture {
  private static final Column SUMS =
      Column.sums(Deployment.SCHEMA.attribute("use").orElseThrow(), null, null);
  private static final long EXACT = 0;
  private static final long NOISY = 1_000_000;

  private final List<RosterEntry> roster =
      IntStream.range(0, 6)
          .mapToObj(i -> new RosterEntry("s" + i, certify(Role.OWNER, 0, DAY), true))
          .toList();

  @Test
  void holderBits_openOnlyIfTheProversAloneMeetTheFloor() {
    MemberSet enough = set(EXACT, 3, 1, 3);
    MemberSet few = set(EXACT, 3, 1, 2);

    assertThat(IntStream.range(0, 6).filter(enough::opensBitsOf)).containsExactly(0, 1, 2);
    assertThat(IntStream.range(0, 6).filter(few::opensBitsOf)).isEmpty();
    assertThat(List.of(enough, few)).allMatch(set -> set.refusal() == null && set.owners() == 6);
  }

  @Test
  void holderBits_thatHideBehindARevokedProver_areRefused() {
    revoke(roster.get(0).certificate());

    assertThat(set(EXACT, 3, 1, 3).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(set(EXACT, 3, 1, 6).refusal()).isNull();
  }

  @Test
  void noise_needsOneHonestOwner() {
    assertThat(set(NOISY, 0, 5, 0).refusal()).isNull();
    assertThat(set(NOISY, 0, 6, 0).refusal()).isEqualTo(Refusal.FLOOR_TOO_LOW);
    assertThat(set(EXACT, 0, 6, 0).refusal()).isNull();
  }

  /** A share that was drawn for more honest owners than there are is too small, and is not used. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5})
  void noiseShare_isThatOfOneAmongTheHonestOwners(int drawnAheadFor) {
    MemberSet set = set(NOISY, 3, 4, 0);
    OutputMap map = OutputMap.resolve(disclosure(NOISY), Deployment.SCHEMA).value();
    List<Noise.Sampler> ahead =
        NoiseSamplers.of(map, hour(0), Math.max(1, drawnAheadFor), context.random());
    int draws = 4000;

    double squares = 0;
    for (int i = 0; i < draws; i++) {
      long[] values = new long[1];
      set.addNoiseShares(
          1,
          map,
          drawnAheadFor == 0
              ? null
              : new Precomputations.Precomputed(
                  Words.EMPTY, Words.EMPTY, null, new EarlyShares(ahead)),
          values);
      squares += (double) values[0] * values[0];
    }

    // The count of two ticks has the scale 2, and two honest owners share its variance.
    double q = Math.exp(-1.0 / 2);
    assertThat(squares / draws / (q / Math.pow(1 - q, 2))).isBetween(0.8, 1.2);
  }

  private static Disclosure disclosure(long epsilonMicros) {
    return new Disclosure(
        "Meter",
        Deployment.SCHEMA.tickMillis(),
        1,
        Disclosure.Scope.POPULATION,
        List.of(new Opening(SUMS.id(), List.of(List.of(0)))),
        List.of(),
        List.of(),
        new Windows(HOUR, Windows.UTC),
        epsilonMicros);
  }

  /** All of the roster, of which the first few prove their counts. */
  private MemberSet set(long epsilonMicros, int floor, int colluders, int provers) {
    Plan plan =
        plan(
            ProtocolSetup.PAIRWISE,
            disclosure(epsilonMicros),
            floor,
            colluders,
            roster.size(),
            null);
    return new MemberSet(
        new PairwisePlan(
            context,
            new OwnerStore(
                context, new SchemaStore(context.ledger()), false, Secret.of(new byte[32])),
            plan.id(),
            plan,
            rosterOf(plan, roster)),
        hour(0),
        first(roster.size()),
        first(provers),
        Bytes.EMPTY,
        context);
  }

  private static BitSet first(int count) {
    BitSet members = new BitSet();
    members.set(0, count);
    return members;
  }
}
