package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.PolicyText;
import io.zeph.controller.internal.LocalIssuance;
import io.zeph.controller.internal.Registry;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.tests.world.Device;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** An owner who leaves while a window counts on it must not cost the others that window. */
class NoticeTest extends Fleet {
  private final List<Device> devices = enrol(5, AT_LEAST_3);

  @Test
  void noticeBeforeTheSetIsFixed_isConfirmed_andTheOthersOpen() {
    launch(TOTALS);
    report(0, devices.subList(0, 4));

    assertThat(notice(registry -> registry.noticeOfOwner("s3"))).isTrue();
    world.settle();
    assertThat(notice(registry -> registry.noticeOfOwner("s3"))).isFalse();
    host.host().apply(world.now(), registry -> registry.erase("s3"));
    settle(0);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void noticeJustAfterTheSetIsFixed_waitsForTheToken() {
    launch(TOTALS);
    host.crashBefore(
        message ->
            Broadcast.FORMAT.matches(message)
                && Broadcast.FORMAT.decode(message) instanceof Broadcast.Members);
    report(0, devices);
    host.start();

    assertThat(notice(registry -> registry.noticeOfStream("s3"))).isTrue();
    world.settle();

    assertThat(notice(registry -> registry.noticeOfStream("s3"))).isFalse();
    assertThat(outcomes()).containsExactly("31/5");
  }

  @Test
  void policyThatStillAllowsTheWindow_needsNoNotice() {
    launch(TOTALS);
    report(0, devices.subList(0, 4));

    assertThat(
            notice(
                registry ->
                    registry.noticeOfPolicy(
                        "s3", PolicyText.of("policy", AT_LEAST_3 + "# The same.\n"))))
        .isFalse();
    assertThat(
            notice(registry -> registry.noticeOfPolicy("s2", PolicyText.of("policy", AT_LEAST_10))))
        .isTrue();
    settle(0);

    assertThat(outcomes()).containsExactly("11/3");
  }

  @Test
  void certificateThatExpiresWhileTheWindowWaits_costsOnlyItsOwner() {
    Instant expiry = Instant.ofEpochMilli(minute(1) + 40_000);
    new LocalIssuance(world.issuer(), Instant.EPOCH, expiry)
        .enrol(host.host(), List.of(world.enrolment("s5", AT_LEAST_3)), world.now())
        .forEach(credentials -> world.deviceFor(credentials, host));
    launch(TOTALS.replace("5 SECONDS", "50 SECONDS"));
    report(0, world.devices().subList(1, 6));

    world.runUntil(minute(1) + 20_000);
    sendReplies();
    world.runUntil(minute(2));

    assertThat(outcomesOf(0)).containsExactly("30/4");
  }

  private boolean notice(Predicate<Registry> given) {
    boolean waits = host.host().change(world.now(), given::test);
    sendReplies();
    return waits;
  }

  private void sendReplies() {
    host.host()
        .process(List.of(), world.now())
        .forEach(reply -> world.logs().append(reply.topic(), reply.key(), reply.value().toArray()));
  }
}
