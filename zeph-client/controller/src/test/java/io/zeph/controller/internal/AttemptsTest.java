package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.hour;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Ready;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pairwise window that is called off, and runs again under the same plan. */
class AttemptsTest extends HostFixture {

  @Test
  void windowThatWasCalledOff_runsAgain_andRepliesEchoTheAttempt() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    server.fix(FIRST);
    server.attempt = 1;

    Sent again = server.ask(FIRST);

    assertThat(again.verdicts()).containsExactly("ready", "ready", "ready");
    assertThat(again.readies()).extracting(Ready::attempt).containsOnly(1);
    assertThat(server.open(FIRST, server.fix(FIRST, 0, 1, 2).tokens(), 0, 1, 2))
        .containsExactly(3, 33);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void earlierAttemptsMessages_leaveALaterReservationAlone(boolean restart) {
    Server server = zeph.plan(homes(3)).publish();
    List<byte[]> old = new ArrayList<>(server.requests(FIRST));
    zeph.send(old);
    old.add(server.members(FIRST));
    byte[] oldSet = server.members(FIRST, 0, 1, 2);
    server.attempt = 1;
    server.ask(FIRST);
    if (restart) {
      zeph.restart();
      assertThat(zeph.send().readies()).extracting(Ready::attempt).containsExactly(1, 1, 1);
    }

    assertThat(zeph.send(old).messages()).isEmpty();
    Sent refused = zeph.send(oldSet);

    assertRefused(refused, "not_reserved");
    assertThat(refused.readies()).extracting(Ready::attempt).containsOnly(0);
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
    assertThat(zeph.rows("claim")).isZero();
  }

  @Test
  void callOff_whoseAttemptWasRaised_isForged() {
    Server server = zeph.plan(homes(3)).publish();
    Broadcast.Members old = server.set(FIRST);
    server.attempt = 1;
    server.ask(FIRST);

    zeph.send(
        Broadcast.FORMAT.encode(
            new Broadcast.Members(server.id, FIRST, old.set(), old.tags(), old.provers(), 1)));

    assertThat(zeph.count("messages_forged")).isEqualTo(3);
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
  }

  @Test
  void answeredWindow_getsNoSecondTokenInALaterAttempt() {
    Server server = zeph.plan(homes(4, "noisy")).noisy(1).publish();
    Sent first = server.run(FIRST);
    server.fix(FIRST);
    server.attempt = 1;

    assertThat(server.ask(FIRST).messages()).isEqualTo(first.messages());
    assertRefused(server.fix(FIRST, 0, 1, 2), "already_answered");
    assertRefused(server.fix(FIRST, 0, 1, 2, 3), "already_answered");
    zeph.now += 3 * DAY;
    zeph.send();
    server.attempt = 2;
    assertRefused(server.ask(FIRST), "already_answered");
    assertRefused(server.fix(FIRST, 0, 1, 2), "already_answered");
  }

  @Test
  void owner_whoAnsweredForOneStream_answersNoSecondSetForAnother() {
    List<String> streams = homesAndAShed(5);
    Server server = zeph.plan(streams).publish();
    server.ask(FIRST);
    server.fix(FIRST, 0, 1, 2);
    server.attempt = 1;
    server.ask(FIRST);

    assertThat(server.fix(FIRST, 3, 4, 5).verdicts()).containsExactly("already_answered");
  }

  @Test
  void request_afterTheSetOfItsAttemptOrALaterOne_isToldThatTheWindowClosed() {
    Server server = zeph.plan(homes(3)).publish();
    byte[] oldest = server.request(0, FIRST);
    byte[] oldCallOff = server.members(FIRST);
    server.attempt = 1;
    server.fix(FIRST);
    zeph.send(oldCallOff);

    Sent late = zeph.send(oldest, server.request(0, FIRST));

    assertRefused(late, "window_closed");
    assertThat(late.readies()).extracting(Ready::attempt).containsExactly(0, 1);
    assertThat(zeph.reports().queries("home0"))
        .singleElement()
        .matches(query -> query.refusal() == null);
  }

  @Test
  void backlog_getsAReplyToEachRequest_andReservesOnlyWhatIsStillOpen() {
    Server server = zeph.plan(homes(3)).publish();
    List<byte[]> backlog = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      backlog.add(server.request(0, hour(i)));
      backlog.add(server.members(hour(i)));
    }
    for (server.attempt = 1; server.attempt <= 2; server.attempt++) {
      backlog.add(server.request(0, FIRST));
    }

    List<String> verdicts = zeph.send(backlog).verdicts();

    assertThat(verdicts)
        .hasSize(1002)
        .endsWith("ready")
        .containsOnlyOnce("ready")
        .containsOnly("window_closed", "ready");
    assertThat(zeph.rows("claim")).isOne();
  }

  @Test
  void budget_ofManyOpenWindows_passesOnAsTheyAreCalledOff() {
    Server server = zeph.plan(homes(3, "noisy")).noisy(1).publish();
    Sent asked =
        zeph.send(IntStream.range(0, 24 * 100).mapToObj(i -> server.request(0, hour(i))).toList());

    Sent freed =
        zeph.send(IntStream.range(0, 100).mapToObj(day -> server.members(hour(24 * day))).toList());

    assertThat(asked.readies())
        .filteredOn(ready -> !ready.deferred())
        .hasSize(200)
        .allMatch(ready -> ready.windowStart() % DAY < 2 * HOUR);
    assertThat(freed.readies())
        .hasSize(100)
        .allMatch(ready -> ready.windowStart() % DAY == 2 * HOUR);
    assertThat(freed.verdicts()).containsOnly("ready");
  }

  @Test
  void reservations_ofOtherLengthsCompeteWhereTheyOverlap() {
    List<String> homes = homes(3);
    Server hourly = zeph.plan(homes).publish();
    Server daily = zeph.plan(homes).named("Daily").daily().publish();
    daily.verdict(FIRST_DAY);

    assertThat(hourly.verdict(hour(23))).isEqualTo("deferred");
    assertThat(hourly.verdict(hour(24))).isEqualTo("ready");
    assertThat(hourly.verdict(hour(47))).isEqualTo("ready");
    assertThat(daily.verdict(new Window(START + DAY, START + 2 * DAY))).isEqualTo("deferred");
    assertThat(daily.verdict(new Window(START + 2 * DAY, START + 3 * DAY))).isEqualTo("ready");
  }
}
