package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.START;
import static io.zeph.controller.internal.Deployment.hour;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.wire.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WindowTest extends HostFixture {
  @Test
  void windowThatHasNotEnded_getsNoTokenUntilTheControllersOwnClockAgrees() {
    zeph.clockSkewMillis = 30_000;
    zeph.restart();
    Server server = zeph.plan(homes(3)).publish();
    assertThat(server.ask(FIRST).verdicts()).containsOnly("deferred");
    server.ask(SECOND);
    assertThat(server.fix(SECOND, 0, 1, 2).tokens()).isEmpty();

    zeph.now = FIRST.end();
    assertThat(zeph.send().verdicts()).containsExactly("ready", "ready", "ready");
    assertThat(server.fix(FIRST, 0, 1, 2).tokens()).hasSize(3);
  }

  @Test
  void budgetLoweredUnderTwoReservations_theLaterYesIsTakenBackByARefusal() {
    Server server = zeph.plan(homes(3, "lavish")).noisy(2).publish();
    server.ask(FIRST);
    server.ask(SECOND);
    zeph.setPolicy("home0", Deployment.policy("{option: noisy}"));

    assertThat(zeph.send().verdicts()).containsExactly("not_reserved");
  }

  @Test
  void tokens_wholeSet_openTheTotalAndAreTagged() {
    Server server = zeph.plan(homes(4)).publish();
    Sent answers = server.ask(FIRST);
    Sent tokens = server.fix(FIRST, 0, 1, 3);

    assertThat(answers.verdicts()).containsExactly("ready", "ready", "ready", "ready");
    assertThat(server.open(FIRST, tokens.tokens(), 0, 1, 3)).containsExactly(3, 34);
    byte[] ready = answers.messages().get(0).value().toArray();
    byte[] token = tokens.messages().get(0).value().toArray();
    MacKey channel = server.channel(0);
    assertThat(channel.verifyHmac(ready, Format.taggedLength(ready), Format.tagOf(ready))).isTrue();
    assertThat(
            channel.verifyGmac(
                tokens.tokens().get(0).nonce(),
                token,
                Format.taggedLength(token),
                Format.tagOf(token)))
        .isTrue();
    assertThat(tokens.messages())
        .allMatch(
            sent -> sent.topic().equals("zeph.replies") && sent.key().equals("route of Hourly"));
  }

  @Test
  void request_moreOpenWindowsThanTheLimit_isRefusedUntilOneEnds() {
    Server server = zeph.plan(homes(3)).publish();
    Window next = Deployment.hour(8192);
    zeph.now = next.end();
    Sent answers =
        zeph.send(
            IntStream.range(0, 8192).mapToObj(i -> server.request(0, Deployment.hour(i))).toList());

    assertThat(answers.verdicts()).hasSize(8192).containsOnly("ready");
    assertThat(server.verdict(next)).isEqualTo("too_many_windows");
    assertThat(zeph.send(server.request(1, next)).verdicts()).containsExactly("ready");
    server.fix(FIRST);
    assertThat(server.verdict(next)).isEqualTo("ready");
  }

  @Test
  void tokens_windowAcrossSkipBorders_openTheTotal() {
    Windows threeDays = new Windows(3 * DAY, Windows.UTC);
    Server server = zeph.plan(homes(3)).with(plan -> plan.windows = threeDays).publish();

    assertThat(server.result(threeDays.firstFrom(START))).containsExactly(3, 33);
  }

  @Test
  void tokens_sparseGraph_stillCancel() {
    Server server =
        zeph.plan(homes(64)).with(p -> p.colluders = 7).with(p -> p.floor = 9).publish();

    assertThat(GraphSize.bits(57, 9)).isPositive();
    assertThat(server.result(FIRST)).containsExactly(64, 640 + 63 * 32);
  }

  @Test
  void token_ownerWithTwoStreams_isOneForBoth() {
    List<String> streams = homesAndAShed(3);
    Server server = zeph.plan(streams).publish();
    List<Token> tokens = server.run(FIRST).tokens();

    assertThat(tokens).hasSize(3);
    assertThat(server.open(FIRST, tokens, 0, 1, 2, 3)).containsExactly(4, 46);

    zeph.send(server.request(0, SECOND), server.request(1, SECOND), server.request(2, SECOND));
    Sent lacking = server.fix(SECOND, 0, 1, 2, 3);
    assertThat(lacking.tokens()).hasSize(2);
    assertThat(lacking.verdicts()).containsExactly("not_reserved", "not_reserved");
  }

  @Test
  void crashBetweenCommitAndSend_resendsTheSameBytesAndChargesOnce() {
    Server server = zeph.plan(homes(3, "noisy")).noisy(1).publish();
    server.ask(FIRST);
    Sent lost = server.fix(FIRST, 0, 1, 2);
    zeph.now += DAY;
    zeph.restart();
    zeph.now += 10_000;

    assertThat(server.ask(FIRST).messages()).isEqualTo(lost.messages());
    assertThat(server.fix(FIRST, 0, 1, 2).messages()).hasSize(3).isEqualTo(lost.messages());
    assertThat(zeph.reports().budgets("home0", START).get(0).spent()).isEqualByComparingTo("1");
  }

  @Test
  void restart_betweenReadyAndMembers_repeatsReadyAndAnswers() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    zeph.restart();

    assertThat(zeph.send().verdicts()).containsExactly("ready", "ready", "ready");
    assertThat(server.open(FIRST, server.fix(FIRST, 0, 1, 2).tokens(), 0, 1, 2))
        .containsExactly(3, 33);
  }

  @Test
  void secondSet_isRefusedAlsoAfterRestartAndCleanUp() {
    Server server = zeph.plan(homes(4)).publish();
    server.run(FIRST);

    assertRefused(server.fix(FIRST, 0, 1, 2), "already_answered");
    zeph.restart();
    server.ask(FIRST);
    assertRefused(server.fix(FIRST, 0, 1, 2), "already_answered");
    zeph.now += 3 * DAY;
    zeph.send();
    zeph.restart();
    assertRefused(server.ask(FIRST), "interval_spent");
    assertRefused(server.fix(FIRST, 0, 1, 2), "already_answered");
  }

  @Test
  void noisyWindowInNextGeneration_isRefusedThoughBudgetIsLeft() {
    List<String> homes = homes(4, "noisy");
    zeph.plan(homes).noisy(1).publish().run(FIRST);
    Server next = zeph.plan(homes.subList(0, 3)).noisy(1).with(p -> p.generation = 1).publish();

    assertRefused(next.ask(FIRST), "already_answered");
  }

  @Test
  void controllersShownDifferentSets_nothingDecodes() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    // The same members in other bytes, so that only the hash of the set tells the views apart.
    Broadcast.Members padded = server.set(FIRST, Bytes.of(new byte[] {0b111, 0}));
    List<Token> tokens =
        zeph.send(onlyTags(server.set(FIRST, 0, 1, 2), 0, 2), onlyTags(padded, 2, 3)).tokens();

    assertThat(tokens).hasSize(3);
    assertThat(server.open(FIRST, tokens, 0, 1, 2)[0]).isNotEqualTo(3);
  }

  @Test
  void members_splitOverMessages_answersEachControllerOnce() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    Broadcast.Members set = server.set(FIRST, 0, 1, 2);
    List<Token> tokens = zeph.send(onlyTags(set, 0, 1), onlyTags(set, 1, 3)).tokens();

    assertThat(server.open(FIRST, tokens, 0, 1, 2)).containsExactly(3, 33);
  }

  @Test
  void messagesMovedToAnotherWindowOrPlan_areRejected() {
    List<String> homes = homes(3);
    Server server = zeph.plan(homes).publish();
    Server other =
        zeph.plan(homes).with(p -> p.column = Column.sums(Draft.HEAT, null, null)).publish();
    server.ask(SECOND);
    other.ask(FIRST);
    Broadcast.Members set = server.set(FIRST, 0, 1, 2);
    Request foreign = RequestBatch.FORMAT.decodeTagged(other.request(0, THIRD)).requests().get(0);

    Sent sent =
        zeph.send(
            Broadcast.FORMAT.encode(
                new Broadcast.Members(server.id, SECOND, set.set(), set.tags())),
            Broadcast.FORMAT.encode(new Broadcast.Members(other.id, FIRST, set.set(), set.tags())),
            RequestBatch.FORMAT.encodeTagged(
                RequestBatch.of(List.of(foreign)), server.channel(0)::hmac));

    assertThat(sent.messages()).isEmpty();
    assertThat(zeph.count("messages_forged")).isEqualTo(7);
    assertThat(server.fix(SECOND, 0, 1, 2).tokens()).hasSize(3);
  }

  @Test
  void members_withLongerWindowThanReserved_isRefused() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);

    assertRefused(server.fix(FIRST_DAY, 0, 1, 2), "not_reserved");
  }

  @Test
  void mutatedMessages_areRejectedAndTheHonestOnesStillCount() {
    Server server = zeph.plan(homes(3)).publish();
    List<byte[]> mutants = new ArrayList<>();
    Broadcast.Members set = server.set(FIRST, 0, 1, 2);
    for (byte[] honest :
        List.of(server.request(0, FIRST), onlyTags(set, 0, 1), server.retirement(zeph.service))) {
      for (int i = 0; i < honest.length; i++) {
        byte[] flipped = honest.clone();
        flipped[i] ^= 1;
        mutants.add(flipped);
        mutants.add(Arrays.copyOf(honest, i));
      }
    }

    assertThat(zeph.send(mutants).messages()).isEmpty();
    assertThat(zeph.count("messages_forged")).isPositive();
    assertThat(zeph.count("messages_malformed")).isPositive();
    assertThat(server.result(FIRST)).containsExactly(3, 33);
  }

  @Test
  void request_afterItsSet_reservesNothing() {
    Server server = zeph.plan(homes(3)).publish();
    server.fix(FIRST);

    assertRefused(server.ask(FIRST), "window_closed");
    assertThat(zeph.host.size().openWindows()).isZero();
  }

  @Test
  void cleanUp_manyWindowsInAnyOrder_leavesOneRowForEachStream() {
    Server server = zeph.plan(homes(3)).publish();
    List<Integer> order = new ArrayList<>(IntStream.range(0, 64).boxed().toList());
    Collections.shuffle(order, new Random(1));
    zeph.send(order.stream().flatMap(n -> server.requests(hour(n)).stream()).toList());
    Collections.shuffle(order, new Random(2));

    assertThat(
            zeph.send(order.stream().map(n -> server.members(hour(n), 0, 1, 2)).toList()).tokens())
        .hasSize(192);
    zeph.now += 3 * DAY;
    zeph.send();
    assertThat(List.of(zeph.rows("spent"), zeph.rows("claim"), zeph.rows("answer")))
        .containsExactly(3L, 0L, 0L);
  }

  @Test
  void retire_dropsThePlanAndFreesItsReservations() {
    Server server = zeph.plan(homes(3)).publish();
    server.run(FIRST);
    server.ask(SECOND);
    zeph.send(server.retirement(PrivateKeys.generate(zeph.random)));
    assertThat(zeph.host.size().plans()).isOne();

    zeph.send(server.retirement(zeph.service));
    zeph.send(server.announcement());

    assertThat(server.ask(THIRD).messages()).isEmpty();
    assertThat(List.of(zeph.rows("plan_part"), zeph.rows("claim"), zeph.rows("answer")))
        .containsOnly(0L);
  }

  @Test
  void reservation_withoutASetForTooLong_isTakenBack() {
    Server server = zeph.plan(homes(3)).publish();
    server.ask(FIRST);
    zeph.now += 8 * DAY;

    assertRefused(zeph.send(), "not_reserved");
    assertThat(zeph.rows("claim")).isZero();
  }

  private static byte[] onlyTags(Broadcast.Members set, int from, int to) {
    return Broadcast.FORMAT.encode(
        new Broadcast.Members(set.plan(), set.window(), set.set(), set.tags().subList(from, to)));
  }
}
