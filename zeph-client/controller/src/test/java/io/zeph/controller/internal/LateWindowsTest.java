package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.AGGREGATE;
import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.QueryInfo;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a controller keeps, and allows, for windows that open late. */
class LateWindowsTest extends HostFixture {

  private static final long MINUTE = 60_000;

  @ParameterizedTest
  @CsvSource({"P2D, P7D, P2DT5M", "PT0S, P7D, PT5M", "P7D, PT1H, PT1H", "P9999999D, P7D, P7D"})
  void token_isKeptForTheLatePeriod_upToThePartysOwnLimit(
      Duration late, Duration limit, Duration kept) {
    zeph.tokenRetention = limit;
    zeph.restart();
    Server server = zeph.plan(homes(3)).with(plan -> plan.lateMillis = late.toMillis()).publish();
    Sent first = server.run(FIRST);

    zeph.now += kept.toMillis();
    zeph.send();
    assertThat(server.fix(FIRST, 0, 1, 2).messages()).hasSize(3).isEqualTo(first.messages());
    zeph.now += MINUTE;
    zeph.send();
    assertRefused(server.fix(FIRST, 0, 1, 2), "already_answered");
  }

  @Test
  void outage_expiresNothingUntilTheBacklogIsRead() {
    Server server = zeph.plan(homes(3)).publish();
    Sent first = server.run(FIRST);
    server.ask(SECOND);
    zeph.now += 30 * DAY;
    zeph.restart();
    zeph.host.setBehind(true);
    zeph.now += HOUR;
    zeph.send();

    assertThat(server.fix(FIRST, 0, 1, 2).messages()).isEqualTo(first.messages());
    assertThat(server.fix(SECOND, 0, 1, 2).tokens()).hasSize(3);
    zeph.host.setBehind(false);
    zeph.now += MINUTE;
    zeph.send();
    assertThat(zeph.rows("answer")).isOne();
  }

  @Test
  void reservation_outlastsALatePeriodOfZero_sinceItsSetMayWaitForOthers() {
    Server server = zeph.plan(homes(3)).with(plan -> plan.lateMillis = 0).publish();
    server.ask(FIRST);
    zeph.now += DAY;

    assertThat(zeph.send().messages()).isEmpty();
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{option: aggr, clients: 4, window: 1h} # again",
        AGGREGATE,
        "{option: own}",
        "{option: open}"
      })
  void windowOfTwoDaysAgo_opensAfterTheSameOrALooserPolicy(String later) {
    List<String> homes = zeph.enrol("home", 4, policy("{option: aggr, clients: 4, window: 1h}"));
    Server server = zeph.plan(homes).with(plan -> plan.floor = 4).publish();
    zeph.now += DAY;
    zeph.setPolicy("home0", policy(later));
    zeph.now += DAY;
    zeph.restart();

    assertThat(server.result(SECOND)).containsExactly(4, 46);
    assertThat(server.result(FIRST)).containsExactly(4, 46);
  }

  @Test
  void streamThatWentPublic_hidesOthersOnlyInTimeThatStaysClosed() {
    List<String> homes = homes(3);
    Server server = zeph.plan(homes).publish();
    zeph.now += HOUR;
    zeph.setPolicy("home0", policy("{option: open}"));

    assertThat(server.verdict(SECOND)).isEqualTo("invalid_roster");
    assertThat(server.run(FIRST).tokens()).hasSize(3);
    zeph.setPolicy("home0", policy("{option: open}").withBackfill());
    Server alone = zeph.plan(homes.subList(0, 1)).named("Alone").single().uncounted(0).publish();
    assertThat(alone.verdict(FIRST)).isEqualTo("interval_spent");
  }

  @Test
  void policy_savedAgainInOtherWords_isAnnouncedWithItsFirstDate() {
    zeph.enrol("home", 1, policy(AGGREGATE));
    for (String choice : List.of(AGGREGATE + " # again", "{option: own}")) {
      zeph.now += DAY;
      zeph.setPolicy("home0", policy(choice));
    }
    zeph.send();

    assertThat(zeph.annotations)
        .extracting(each -> each.policySinceMillis() - START)
        .containsExactly(0L, 0L, 2 * DAY);
  }

  @Test
  void plan_thatLingersForLateWindows_isNotListedOnceItsSuccessorHasBegun() {
    List<String> homes = homes(4);
    zeph.plan(homes).publish().run(FIRST);
    zeph.plan(homes.subList(1, 4))
        .with(p -> p.generation = 1)
        .with(p -> p.from = THIRD.start())
        .publish();
    assertThat(zeph.reports().queries("home0")).hasSize(1);

    zeph.now = THIRD.start();
    zeph.restart();

    assertThat(zeph.reports().queries("home0")).isEmpty();
    assertThat(zeph.reports().formerQueries("home0")).hasSize(1);
    assertThat(zeph.reports().queries("home1"))
        .extracting(QueryInfo::rosterSize)
        .containsExactly(3);
  }

  @Test
  void plan_whoseTimeIsOver_isListedOnlyUntilItsFirstRelease() {
    Server server = zeph.plan(homes(3)).with(p -> p.until = THIRD.start()).publish();
    zeph.now += DAY;
    assertThat(zeph.reports().queries("home0")).hasSize(1);

    server.run(SECOND);

    assertThat(zeph.reports().queries("home0")).isEmpty();
    assertThat(zeph.reports().formerQueries("home0")).hasSize(1);
  }
}
