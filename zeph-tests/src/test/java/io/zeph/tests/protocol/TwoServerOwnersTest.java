package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.runtime.Counters;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.tests.world.Device;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What a controller does so that nothing under two-server is released under another protocol too.
 */
class TwoServerOwnersTest extends TwoServerFleet {
  private static final String PAIRWISE = policy("aggr");
  private static final String PAIRWISE_NOISY = policy("noisy");

  @Test
  void reportedTime_isReleasedByNoController_whateverThePolicyBecomes() {
    List<Device> devices = enrol(3, PROVED);
    report(0, devices);
    host.host()
        .apply(
            world.now(),
            registry ->
                devices.forEach(
                    each ->
                        registry.setPolicy(
                            each.id(), PolicyText.of("policy", PAIRWISE).withBackfill())));
    List<Device> successors = devices.stream().map(each -> replace(each, 2)).toList();
    world.runUntil(minute(2));

    launch(TOTALS.replace(" q ", " q WITH (START_TIME = '2025-03-01 12:00') "));
    report(2, successors);

    assertThat(outcomes())
        .containsExactly("population_below_minimum", "population_below_minimum", "7/3");
    assertThat(world.counted(Counters.Event.STREAMS_EXCLUDED))
        .containsEntry("reported_by_device", 3L);
  }

  @Test
  void policyThatTurnsToTwoServer_needsNewCredentials() {
    List<Device> devices = enrol(3, PAIRWISE);
    devices.forEach(each -> each.setPolicy(PROVED));
    assertThat(world.launch(TOTALS).message()).contains("needs_new_credentials");

    List<Device> successors = devices.stream().map(each -> replace(each, 1)).toList();
    world.runUntil(minute(1));
    launch(TOTALS);
    report(1, successors);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void device_reportsNoRoundFromBeforeConsentOrAfterItsEnd() {
    world.runUntil(minute(0) + 1);
    PolicyText policy = PolicyText.of("policy", "validTo: 2025-03-01T12:02:00Z\n" + PROVED);
    List<Device> devices =
        world.enrol(host, List.of(Enrolment.of("s0", "s0", "Sensor").withPolicy(policy)));

    IntStream.range(0, 3).forEach(minute -> report(minute, devices));

    assertThat(reportsOf(devices.get(0))).map(Report::round).containsExactly(round(1));
  }

  @Test
  void budgetThatALightServerKeeps_isChargedByNoController() {
    List<Device> devices = enrol(3, PAIRWISE_NOISY);
    world.enrol(host, List.of(second("s0", PROVED_NOISY)));
    launch(NOISY_TOTALS);

    report(0, devices);

    assertThat(outcomes()).containsExactly("budget_exhausted");
  }

  @Test
  void budgetThatAControllerHasCharged_goesToALightServerWithItsNextPeriod() {
    List<Device> devices = enrol(3, PAIRWISE_NOISY);
    launch(NOISY_TOTALS);
    report(0, devices);

    Device device = world.enrol(host, List.of(second("s0", PROVED_NOISY))).get(0);

    assertThat(device.credentials().reporting().fromMillis()).isEqualTo(minute(60));
  }

  @Test
  void budget_hasOneLightServerAtATime() {
    world.addTrustee("other");
    String elsewhere = PROVED_NOISY.replace("light", "other");
    Device first = enrol(1, PROVED_NOISY).get(0);

    assertThatThrownBy(() -> world.enrol(host, List.of(second("s0", elsewhere))))
        .hasMessageContaining("cannot be shared");
    assertThatThrownBy(
            () ->
                world.enrol(
                    host, List.of(world.enrolment("s1", PROVED_NOISY), second("s1", elsewhere))))
        .hasMessageContaining("cannot be shared");
    first.setPolicy(elsewhere);
    assertThat(replace(first, 1).credentials().reporting().fromMillis()).isEqualTo(minute(60));
  }

  @Test
  void enrolment_thatCannotWork_saysWhy() {
    Enrolment perEvent =
        world.enrolment("s0", PROVED_NOISY).withDevice(new DeviceOptions(null, true));
    String recipient =
        "recipient: "
            + RecipientText.format(PrivateKeys.generate(world.random()).publicKeys())
            + "\n";

    assertThatThrownBy(() -> world.enrol(host, List.of(perEvent)))
        .hasMessageContaining("single events");
    assertThatThrownBy(() -> enrol(1, PROVED.replace("light", "stranger")))
        .hasMessageContaining(
            "'stranger', is the light server, but this controller has no certificate");
    assertThatThrownBy(() -> enrol(1, "serviceID: other\n" + PROVED))
        .hasMessageContaining("would report to 'service'");
    assertThatThrownBy(() -> enrol(1, recipient + PROVED))
        .hasMessageContaining("cannot name a recipient");
    assertThatThrownBy(() -> enrol(1, PROVED.replaceFirst("1m", "2m")))
        .hasMessageContainingAll("policy:2", "the same window");
  }

  @Test
  void lightServer_thatTheIssuerHasRevoked_getsNoKey() {
    BigInteger serial = Trust.parseUnverified(world.trusteeCertificates().get(0)).serial();
    host.host()
        .addRevocations(
            world
                .issuer()
                .revocationList(List.of(serial), Instant.EPOCH, Instant.ofEpochMilli(minute(9))),
            world.now());

    assertThatThrownBy(() -> enrol(1, PROVED)).hasMessageContaining("is revoked");
  }

  private static Enrolment second(String owner, String policy) {
    return Enrolment.of(owner, "second", "Sensor")
        .withPolicy(PolicyText.of("policy", policy).withBackfill());
  }
}
