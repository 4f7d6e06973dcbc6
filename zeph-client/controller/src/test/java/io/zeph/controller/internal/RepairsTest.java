package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.AGGREGATE;
import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.hour;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.FormerQueryInfo;
import io.zeph.controller.QueryInfo;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A plan that runs a window again for the streams that the query's own plan left out. */
class RepairsTest extends HostFixture {

  @Test
  void repair_opensTheLateStreams_aboveItsOwnFloor() {
    List<String> homes = homes(6);
    Server query = zeph.plan(homes).publish();
    query.ask(FIRST);
    query.fix(FIRST, 0, 1, 2);
    zeph.now += 2 * DAY;
    Server tooSmall =
        zeph.plan(homes.subList(3, 5)).repairOf(FIRST).with(p -> p.floor = 2).publish();
    Server repair = zeph.plan(homes.subList(3, 6)).repairOf(FIRST).publish();

    assertRefused(tooSmall.ask(FIRST), "floor_too_low");
    assertThat(repair.result(FIRST)).containsExactly(3, 33);
    assertRefused(repair.ask(SECOND), "invalid_window");
  }

  @ParameterizedTest
  @CsvSource({
    "'" + AGGREGATE + "', 0, interval_spent",
    "{option: noisy}, 1, already_answered",
    "{option: open}, 0, already_answered"
  })
  void stream_isInOnlyOnePart(String choice, double epsilon, String code) {
    List<String> homes = zeph.enrol("home", 3, policy(choice));
    Draft draft = zeph.plan(homes).noisy(epsilon);
    if (choice.contains("open")) {
      draft.uncounted(0, 1, 2).floor = 0;
    }
    Server query = draft.publish();
    Server repair = draft.repairOf(FIRST).publish();
    query.ask(FIRST);

    assertRefused(repair.ask(FIRST), "deferred");
    Sent fixed = query.fix(FIRST, 0, 1, 2);
    assertThat(fixed.tokens()).hasSize(3);
    assertThat(fixed.verdicts()).containsExactly(code, code, code);
    assertRefused(repair.ask(FIRST), code);
    assertRefused(repair.fix(FIRST, 0, 1, 2), "already_answered");
  }

  @Test
  void owner_withAStreamInTheFirstPart_addsAnotherInTheRepair() {
    List<String> streams = homesAndAShed(5);
    Server query = zeph.plan(streams).publish();
    query.ask(FIRST);
    query.fix(FIRST, 0, 1, 2);
    Server repair = zeph.plan(streams).repairOf(FIRST).publish();
    repair.ask(FIRST);

    assertThat(repair.open(FIRST, repair.fix(FIRST, 3, 4, 5).tokens(), 3, 4, 5))
        .containsExactly(3, 42);
  }

  @Test
  void owner_seesTheQuerysOwnTermsAndEnd_andNoRepair() {
    List<String> homes = homes(4);
    Server query = zeph.plan(homes).with(p -> p.floor = 4).publish();
    query.run(THIRD);
    zeph.now += DAY;
    zeph.plan(homes.subList(0, 3)).repairOf(FIRST).publish().run(FIRST);
    zeph.plan(homes.subList(0, 3)).repairOf(hour(1)).publish();

    assertThat(zeph.reports().queries("home0")).extracting(QueryInfo::floor).containsExactly(4);
    zeph.send(query.retirement(zeph.service));
    assertThat(zeph.reports().queries("home0")).isEmpty();
    assertThat(zeph.reports().formerQueries("home0"))
        .extracting(FormerQueryInfo::lastUntil)
        .containsExactly(Instant.ofEpochMilli(THIRD.end()));
  }
}
