package io.zeph.controller.internal.trustee.light;

import static io.zeph.controller.internal.Deployment.DAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.internal.ContextFixture;
import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Budget;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoundStoreTest extends ContextFixture {
  private static final Set<String> USE = Set.of("use");

  private final RoundStore store =
      new RoundStore(context, new AnswerLog(context, Recovery.CURRENT));

  @Test
  void rounds_thatFollowEachOtherShareARow_butNotAnotherPlans() {
    spend(open(1, 0, 1, 1), 0);
    RoundStore.PlanRounds plan = open(2, 0, 1, 2);
    spend(plan, 1, 2, 4);

    assertThat(IntStream.range(0, 6).filter(minute -> check(plan, minute) != null))
        .containsExactly(1, 2, 4);
    assertThat(check(plan, 2)).isEqualTo(Refusal.ALREADY_ANSWERED);
    assertThat(rows("round")).isEqualTo(3);
  }

  @Test
  void lateRound_opensOnce_joinsItsNeighbours_andIsChargedToItsOwnPeriod() {
    RoundStore.PlanRounds plan = open(1, 1, 1, 1);
    spend(plan, 11, 10, 9, 7);
    assertThat(check(plan, 8)).isNull();
    spend(plan, 8);

    assertThat(IntStream.range(0, 14).filter(minute -> check(plan, minute) != null))
        .containsExactly(7, 8, 9, 10, 11);
    assertThat(rows("round")).isOne();
    assertCosts(plan, 0, 3 + 1);
    assertCosts(plan, 12, 2 + 1);
  }

  @Test
  void owner_paysForOneStreamAtATime_butExactRoundsOfItsOtherStreamsOpen() {
    spend(open(1, 5, 1, 1), 0);

    assertThat(check(open(2, 5, 1, 1), 0)).isEqualTo(Refusal.INTERVAL_SPENT);
    assertThat(check(open(3, 0, 1, 1), 0)).isNull();
    assertThat(check(open(4, 5, 1, 2), 0)).isNull();
  }

  @Test
  void endedPlan_keepsItsRosterForAWeek_ifItOpenedARound() {
    spend(open(1, 0, 1, 1), 0);
    open(2, 0, 1, 2);
    store.end(id(1));
    store.end(id(2));
    assertThat(rows("cohort")).isOne();

    setClock(7 * DAY);
    store.expire();
    assertThat(check(open(3, 0, 1, 3), 0)).isNull();

    setClock(7 * DAY + 1);
    store.expire();
    assertThat(check(open(3, 0, 1, 3), 0)).isEqualTo(Refusal.INTERVAL_SPENT);
  }

  @Test
  void planThatIsStillHeld_isNotWrittenAgain_andNothingElseIsWhileIdle() {
    open(1, 0, 1, 1);
    context.ledger().commit();

    open(1, 0, 1, 1);
    store.expire();

    assertThat(context.ledger().isWriting()).isFalse();
  }

  @Test
  void budget_isChargedTheDearestRoundOfEachTimeInItsPeriod() {
    RoundStore.PlanRounds plan = open(1, 1, 1, 1, 2);
    spend(plan, 14);
    spend(open(2, 5, 1, 1), 8, 9, 10, 11);
    spend(open(3, 3, 1, 2), 11, 12, 13, 19, 20, 21);
    spend(open(4, 100, 1, 3), 15);
    spend(open(5, 0, 1, 1), 15);
    open(6, 7, 2, 1).spend(USE, minutes(16, 18));

    assertCosts(plan, 15, 2 * 5 + 3 * 3 + 1 + 7 + 1);
  }

  @Test
  void budget_isNotChargedForACheaperRoundAtTheSameTime() {
    spend(open(2, 5, 1, 1), 10);
    spend(open(3, 3, 1, 2), 10);

    assertCosts(open(1, 1, 1, 1, 2), 11, 5 + 1);
  }

  @Test
  void charges_thatWouldWrapAround_exhaustTheBudget() {
    spend(open(2, 1L << 62, 1, 1), 10, 11, 12, 13);
    AttributeBudget small = new AttributeBudget("Meter", "use", new Budget(2, 10 * MINUTE));

    assertThat(open(1, 1, 1, 1).check(USE, Set.of(small), minutes(14, 15)))
        .isEqualTo(Refusal.BUDGET_EXHAUSTED);
  }

  private static void assertCosts(RoundStore.PlanRounds plan, int minute, long total) {
    assertThat(Stream.of(total, total - 1, 0L))
        .map(budget -> new AttributeBudget("Meter", "use", new Budget(budget, 10 * MINUTE)))
        .map(budget -> plan.check(USE, Set.of(budget), minutes(minute, minute + 1)))
        .containsExactly(null, Refusal.BUDGET_EXHAUSTED, Refusal.BUDGET_EXHAUSTED);
  }

  /** A plan that shares no stream with another. */
  private RoundStore.PlanRounds open(int number, long epsilon, int roundMinutes, long... owners) {
    Disclosure disclosure =
        new Disclosure(
            "Meter",
            MINUTE,
            1,
            Disclosure.Scope.POPULATION,
            List.of(),
            List.of(),
            List.of(),
            new Windows(roundMinutes * MINUTE, Windows.UTC),
            epsilon);
    return store.open(
        id(number),
        disclosure,
        new RosterDigest(RosterDigest.pack(new long[] {number}), RosterDigest.pack(owners)));
  }

  private static Bytes id(int number) {
    return Bytes.utf8("plan " + number);
  }

  private static void spend(RoundStore.PlanRounds plan, int... starts) {
    Arrays.stream(starts).forEach(minute -> plan.spend(USE, minutes(minute, minute + 1)));
  }

  private static Refusal check(RoundStore.PlanRounds plan, int minute) {
    return plan.check(USE, Set.of(), minutes(minute, minute + 1));
  }
}
