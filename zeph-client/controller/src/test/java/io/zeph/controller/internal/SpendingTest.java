package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.AGGREGATE;
import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.hour;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.BudgetInfo;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.controller.ReleaseInfo;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Column;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpendingTest extends HostFixture {
  private static final Column HEAT = Column.sums(Draft.HEAT, null, null);

  @Test
  void hourlyThenDailyOrHistogram_isRefused() {
    List<String> homes = homes(3);
    zeph.plan(homes).publish().run(THIRD);
    Server histogram =
        zeph.plan(homes).with(p -> p.column = Column.histogram(Draft.USE, null)).publish();

    assertRefused(zeph.plan(homes).daily().publish().ask(FIRST_DAY), "interval_spent");
    assertRefused(histogram.ask(THIRD), "interval_spent");
    assertThat(histogram.run(SECOND).tokens()).hasSize(3);
    assertThat(histogram.run(hour(3)).tokens()).hasSize(3);
    assertThat(zeph.plan(homes).with(p -> p.column = HEAT).publish().run(THIRD).tokens())
        .hasSize(3);
  }

  @Test
  void jointThenMarginal_isRefused() {
    List<String> homes = homes(3);
    zeph.plan(homes).with(p -> p.column = Column.pairs(Draft.USE, Draft.HEAT)).publish().run(FIRST);

    assertRefused(
        zeph.plan(homes).with(p -> p.column = HEAT).publish().ask(FIRST), "interval_spent");
  }

  @Test
  void twoPlansRaceForOneInterval_exactlyOneGetsTokens() {
    List<String> homes = homes(3);
    Server first = zeph.plan(homes).named("First").publish();
    Server second = zeph.plan(homes).named("Second").publish();
    first.ask(FIRST);

    assertThat(second.ask(FIRST).verdicts()).containsOnly("deferred");
    zeph.restart();
    zeph.send();
    assertRefused(second.fix(FIRST, 0, 1, 2), "not_reserved");
    assertThat(first.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
  }

  @Test
  void deferred_becomesReadyOrRefusedAsTheOtherWindowEnds() {
    List<String> homes = homes(4);
    Server first = zeph.plan(homes).named("First").publish();
    Server second = zeph.plan(homes).named("Second").publish();
    first.ask(FIRST);
    second.ask(FIRST);
    Sent sent = first.fix(FIRST, 0, 1, 2);

    assertThat(sent.verdicts())
        .containsExactly("ready", "interval_spent", "interval_spent", "interval_spent");
    assertThat(sent.readies()).allMatch(ready -> ready.plan().equals(second.id));
  }

  @Test
  void policyToggled_leavesTheTimeSpent() {
    List<String> homes = homes(3);
    zeph.plan(homes).publish().run(FIRST);
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    zeph.setPolicy("home0", policy(AGGREGATE).withBackfill());
    zeph.restart();

    assertThat(zeph.plan(homes).named("Again").publish().verdict(FIRST))
        .isEqualTo("interval_spent");
    zeph.setPolicy("home0", policy("{option: noisy}").withBackfill());
    assertThat(zeph.plan(homes).noisy(1).publish().verdict(FIRST)).isEqualTo("interval_spent");
  }

  @Test
  void exactRelease_ofTimeChargedToABudget_isRefused() {
    List<String> homes = homes(3, "noisy");
    zeph.plan(homes).noisy(1).publish().run(FIRST);
    zeph.setPolicy("home0", policy(AGGREGATE).withBackfill());

    assertThat(zeph.plan(homes).publish().verdict(FIRST)).isEqualTo("interval_spent");
  }

  @Test
  void publicTime_isReleasedAgainButHidesNobodyLater() {
    List<String> homes = homes(3, "own");
    zeph.setPolicy("home0", policy("{option: open}").withBackfill());
    for (String name : List.of("One", "Two")) {
      Server own = zeph.plan(homes.subList(0, 1)).named(name).single().uncounted(0).publish();
      assertThat(own.result(FIRST)).containsExactly(1, 10);
    }
    zeph.setPolicy("home0", policy(AGGREGATE).withBackfill());

    assertThat(zeph.plan(homes).publish().verdict(FIRST)).isEqualTo("interval_spent");
    zeph.setPolicy("home0", policy("{option: noisy}").withBackfill());
    assertThat(zeph.plan(homes).noisy(1).publish().verdict(FIRST)).isEqualTo("interval_spent");
  }

  @Test
  void timeThatHidOthers_opensNeitherAloneNorAmongPublicStreams() {
    List<String> homes = homes(4);
    zeph.plan(homes).publish().run(FIRST);
    List<String> three = homes.subList(0, 3);
    three.forEach(home -> zeph.setPolicy(home, policy("{option: open}").withBackfill()));
    zeph.restart();

    Server alone = zeph.plan(homes.subList(0, 1)).named("Alone").single().uncounted(0).publish();
    Server together =
        zeph.plan(three).named("Three").uncounted(0, 1, 2).with(p -> p.floor = 0).publish();

    assertRefused(alone.ask(FIRST), "interval_spent");
    assertRefused(together.ask(FIRST), "interval_spent");
    assertThat(alone.result(SECOND)).hasSize(2);
  }

  @Test
  void timeThatHidOthers_underAsLittleNoiseAsTheServerLikes_staysHidden() {
    List<String> homes = homes(3);
    assertThat(zeph.plan(homes).noisy(1000).publish().run(FIRST).tokens()).hasSize(3);

    assertThat(goPublic().verdict(FIRST)).isEqualTo("interval_spent");
  }

  @Test
  void timeThatIsOpenedWhileItIsReserved_hidesNobody() {
    Server total = zeph.plan(homes(3)).publish();
    total.ask(FIRST);

    assertThat(goPublic().result(FIRST)).containsExactly(1, 10);
    assertThat(total.fix(FIRST, 0, 1, 2).tokens()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"alone", "no floor", "uncounted", "budget"})
  void timeThatHidNobody_opensOnceItIsPublic(String how) {
    List<String> homes = homes(4, how.equals("budget") ? "noisy" : "own");
    Draft first =
        switch (how) {
          case "alone" -> zeph.plan(homes.subList(0, 1)).single();
          case "no floor" -> zeph.plan(homes).with(p -> p.floor = 0);
          case "uncounted" -> zeph.plan(homes).uncounted(0);
          default -> zeph.plan(homes).noisy(1);
        };
    assertThat(first.publish().run(FIRST).tokens()).isNotEmpty();

    assertThat(goPublic().result(FIRST)).containsExactly(1, 10);
  }

  private Server goPublic() {
    zeph.setPolicy("home0", policy("{option: open}").withBackfill());
    return zeph.plan(List.of("home0")).named("Public").single().uncounted(0).publish();
  }

  @Test
  void timeUnderBothAnExactAndANoisyPolicy_isReleasedOnce() {
    List<String> homes = homes(3);
    zeph.now += DAY;
    zeph.setPolicy("home0", policy("{option: noisy}"));
    assertThat(zeph.plan(homes).noisy(1).publish().run(FIRST).tokens()).hasSize(3);
    zeph.setPolicy("home0", policy("{option: noisy}").withBackfill());

    assertThat(zeph.plan(homes).named("Again").noisy(1).publish().verdict(FIRST))
        .isEqualTo("interval_spent");
  }

  @Test
  void budget_spentAcrossARestart_renewsWithThePeriod() {
    Server server = zeph.plan(homes(3, "noisy")).noisy(1).publish();
    server.run(FIRST);
    zeph.restart();
    assertThat(server.run(SECOND).tokens()).hasSize(3);
    assertRefused(server.ask(THIRD), "budget_exhausted");
    zeph.restart();

    assertRefused(server.ask(THIRD), "budget_exhausted");
    assertThat(server.run(hour(24)).tokens()).hasSize(3);
    assertThat(zeph.reports().budgets("home0", START + DAY))
        .containsExactly(
            new BudgetInfo(
                "home0",
                "use",
                Deployment.at(DAY),
                Deployment.at(2 * DAY),
                new BigDecimal(2),
                BigDecimal.ONE,
                BigDecimal.ONE));
  }

  @Test
  void budget_isReservedInWindowOrderAndPassedOnWhenFreed() {
    Server server = zeph.plan(homes(3, "noisy")).noisy(1).publish();
    Sent sent =
        zeph.send(server.request(0, THIRD), server.request(0, SECOND), server.request(0, FIRST));

    assertThat(sent.readies())
        .filteredOn(Ready::deferred)
        .extracting(Ready::windowStart)
        .containsExactly(THIRD.start());
    assertThat(server.fix(FIRST).readies())
        .singleElement()
        .matches(
            ready ->
                ready.windowStart() == THIRD.start()
                    && !ready.deferred()
                    && ready.refusal() == null);
  }

  @Test
  void budget_addsUpOverPlansAndAnOwnersStreams() {
    List<String> homes = homes(3, "noisy");
    zeph.enrol(
        List.of(Enrolment.of("home0", "shed", "Meter").withPolicy(policy("{option: noisy}"))));
    zeph.plan(homes).noisy(1).publish().run(FIRST);
    assertThat(zeph.plan(homes).named("Other").noisy(0.5).publish().run(FIRST).tokens()).hasSize(3);

    assertThat(zeph.plan(List.of("shed", "home1", "home2")).noisy(1).publish().verdict(SECOND))
        .isEqualTo("budget_exhausted");
  }

  @Test
  void budget_windowAcrossTwoPeriods_isChargedToBoth() {
    Windows berlinDays = new Windows(DAY, "Europe/Berlin");
    Server server =
        zeph.plan(homes(3, "noisy")).noisy(0.75).with(p -> p.windows = berlinDays).publish();
    Window first = berlinDays.firstFrom(START);
    server.run(first);
    server.run(berlinDays.at(first.end()));
    zeph.restart();

    assertThat(
            LongStream.range(0, 4)
                .mapToObj(
                    day ->
                        zeph.reports()
                            .budgets("home0", START + day * DAY)
                            .get(0)
                            .spent()
                            .toString()))
        .containsExactly("0.75", "1.5", "0.75", "0");
  }

  @Test
  void budgetWithAnotherPeriod_countsAllThatWasSpent() {
    Server server = zeph.plan(homes(3, "noisy")).noisy(1).publish();
    List.of(hour(22), hour(23), hour(24)).forEach(server::run);
    zeph.restart();
    assertThat(zeph.reports().budgets("home0", START).get(0).spent()).isEqualByComparingTo("2");
    zeph.setPolicy("home0", policy("{option: once}").withBackfill());

    assertThat(server.verdict(hour(100))).isEqualTo("budget_exhausted");
  }

  @Test
  void window_thatFillsAGap_joinsItsNeighboursInOneRow() {
    Server server = zeph.plan(homes(1, "own")).single().publish();
    List.of(FIRST, THIRD, SECOND).forEach(server::run);
    zeph.restart();

    assertThat(zeph.rows("spent")).isOne();
    assertThat(zeph.reports().releases("home0"))
        .extracting(ReleaseInfo::windows)
        .containsExactly(3L);
  }

  @Test
  void releases_listEveryRunWithItsPopulation() {
    List<String> homes = homes(4);
    Server server = zeph.plan(homes).publish();
    server.run(FIRST);
    zeph.plan(homes.subList(0, 3)).with(p -> p.generation = 1).publish().run(SECOND);
    server.run(hour(5));
    zeph.restart();

    assertThat(zeph.reports().releases("home0"))
        .hasSize(2)
        .first()
        .isEqualTo(
            new ReleaseInfo(
                "home0",
                "analytics",
                "Hourly",
                "population",
                List.of("use"),
                Deployment.at(0),
                Instant.ofEpochMilli(SECOND.end()),
                2,
                BigDecimal.ZERO,
                3,
                4,
                Deployment.at(0)));
  }
}
