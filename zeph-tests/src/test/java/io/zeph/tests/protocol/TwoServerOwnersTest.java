package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.text.RecipientText;
import io.zeph.tests.world.Device;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What a controller does so that nothing under two-server is released under another protocol too.
 */
class TwoServerOwnersTest extends TwoServerFleet {
  private static final int WEEK = 7 * 24 * 60;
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
        .containsExactly("population_below_minimum", "records_missing", "population_below_minimum");
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED))
        .as("the old devices' time, and the time in which they could go on")
        .containsEntry("reported_by_device", 6L);
  }

  @Test
  void newDevice_isReleasedByItsController_onceTheOldOnesConsentHasExpired() {
    List<Device> devices = enrol(3, PROVED);
    devices.forEach(each -> each.setPolicy(PAIRWISE));
    world.jumpTo(minute(WEEK));

    List<Device> successors = devices.stream().map(each -> replace(each, WEEK + 1)).toList();
    world.runUntil(minute(WEEK + 1));
    launch(TOTALS);
    report(WEEK + 1, successors);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void newDevice_reportsNoTimeThatItsControllerHasReleased() {
    List<Device> devices = enrol(3, PAIRWISE);
    launch(TOTALS.replace("1 MINUTE", "2 MINUTES"));
    report(0, devices);
    report(1, devices);

    // The border is in the future only by a clock that was set back.
    world.jumpTo(minute(1) - 1);
    devices.get(0).setPolicy(PROVED);

    assertThat(replace(devices.get(0), 1).credentials().reporting().fromMillis())
        .isEqualTo(minute(2));
  }

  @Test
  void otherLightServer_takesOver_onceTheOldConsentHasExpired() {
    world.addTrustee("other");
    Device device = enrol(1, PROVED).get(0);
    assertThat(replace(device, 1).credentials().reporting().fromMillis()).isEqualTo(minute(1));

    device.setPolicy(PROVED.replace("light", "other"));

    assertThat(replace(device, 2).credentials().reporting().fromMillis()).isEqualTo(firstExpiry());
  }

  private long firstExpiry() {
    return sent(world.topics().records(), SignedAnnotation.FORMAT)
        .map(bytes -> SignedAnnotation.FORMAT.decode(bytes).annotation())
        .findFirst()
        .orElseThrow()
        .registrations()
        .get(0)
        .consent()
        .span()
        .expiresMillis();
  }

  @Test
  void controller_thatIsSeatedInATwoServerPlan_givesNoToken() {
    Device unreported = enrol(3, PAIRWISE).get(0);
    world.settle();
    host.crash();
    launch(TOTALS);
    report(0, world.devices());
    Request real =
        sent(world.topics().requests(), RequestBatch.FORMAT)
            .flatMap(batch -> RequestBatch.FORMAT.decodeTagged(batch).requests().stream())
            .filter(each -> each.member() == 0)
            .findFirst()
            .orElseThrow();

    host.start();
    host.host()
        .apply(
            world.now(),
            registry ->
                registry.setPolicy(
                    unreported.id(), PolicyText.of("policy", PROVED).withBackfill()));
    Plan plan = twoServerPlan(world.bind(TOTALS).disclosure(), real.route());
    PrivateKeys service = world.service().keys();
    PublicKeys owner =
        world.catalog().streamsOf("Sensor").stream()
            .filter(each -> each.party().id().equals(real.party()))
            .findFirst()
            .orElseThrow()
            .party();
    Broadcast seating =
        Broadcast.Assignment.signed(
            Bytes.of(Plan.FORMAT.encode(plan)),
            List.of(
                new Broadcast.RosterMember(0, real.party(), unreported.id(), true, Bytes.EMPTY)),
            List.of(),
            service);
    byte[] request =
        RequestBatch.FORMAT.encodeTagged(
            RequestBatch.of(
                List.of(
                    new Request(
                        plan.id(),
                        real.route(),
                        real.party(),
                        real.window(),
                        0,
                        real.epoch(),
                        real.chain(),
                        real.marks(),
                        real.links(),
                        real.counts(),
                        0))),
            MacKey.of(Channel.key(service.agree(owner), plan.id(), real.party()))::hmac);

    assertThat(host.host().process(List.of(Broadcast.FORMAT.encode(seating), request), world.now()))
        .map(reply -> ReadyBatch.FORMAT.decodeTagged(reply.value().toArray()).refusal())
        .containsExactly(Refusal.INVALID_PLAN);
  }

  @ParameterizedTest
  @MethodSource("io.zeph.tests.protocol.TwoServerTest#tighterPolicies")
  void timeInWhichTheOwnerHadWithdrawn_staysShut_whenTheOldPolicyReturns(String meanwhile) {
    List<Device> devices = enrol(4, PROVED);
    report(0, devices);
    devices.get(3).setPolicy(meanwhile);
    report(1, devices);
    devices.get(3).setPolicy(PROVED);
    report(2, devices);
    report(3, devices);

    launch(TOTALS.replace(" q ", " q WITH (START_TIME = '2025-03-01 12:01') "));
    settle(3);

    assertThat(outcomes()).startsWith("7/3").endsWith("15/4");
  }

  @Test
  void policyThatIsRenewedBeforeItsEnd_shutsNoRound() {
    List<Device> devices = enrol(3, "validTo: 2025-04-01\n" + PROVED);
    launch(TOTALS);
    world.runUntil(minute(0) + 30_000);

    devices.forEach(each -> each.setPolicy("validTo: 2025-05-01\n" + PROVED));
    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void stream_withManyDevices_registersOnlyTheLast() {
    Device device = enrol(1, PROVED).get(0);
    IntStream.rangeClosed(1, Registration.MAX_PER_STREAM)
        .forEach(minute -> replace(device, minute));

    Annotation last =
        sent(world.topics().trustees(), SignedAnnotation.FORMAT)
            .reduce((earlier, later) -> later)
            .map(SignedAnnotation.FORMAT::decode)
            .orElseThrow()
            .annotation();

    assertThat(last.epochs()).hasSize(Registration.MAX_PER_STREAM + 1);
    assertThat(last.epochs().get(0).registration()).isNull();
    assertThat(last.registrations()).hasSize(Registration.MAX_PER_STREAM);
  }

  @Test
  void policyThatTurnsToTwoServer_needsNewCredentials() {
    List<Device> devices = enrol(3, PAIRWISE);
    devices.forEach(each -> each.setPolicy(PROVED));
    assertThat(world.launch(TOTALS).message()).contains("needs_new_credentials");
    assertThat(needsNewCredentials()).isTrue();

    List<Device> successors = devices.stream().map(each -> replace(each, 1)).toList();
    world.runUntil(minute(1));
    launch(TOTALS);
    report(1, successors);

    assertThat(outcomes()).containsExactly("7/3");
    assertThat(needsNewCredentials()).isFalse();
  }

  @Test
  void deviceOfAnotherLightServer_isLeftOut_thoughItsOwnerTrustsBoth() {
    world.addTrustee("other");
    List<Device> devices = new ArrayList<>(enrol(3, PROVED));
    devices.addAll(enrol(1, PROVED.replace("light", "other, light")));
    launch(TOTALS);

    report(0, devices);

    assertThat(outcomes()).containsExactly("7/3");
  }

  @Test
  void policyThatNoLongerNamesItsLightServer_isLeftOut() {
    world.addTrustee("other");
    List<Device> devices = enrol(3, PROVED);

    devices.forEach(each -> each.setPolicy(PROVED.replace("light", "other")));

    assertThat(world.launch(TOTALS).message()).contains("no_trusted_trustee");
  }

  @Test
  void lightServer_withNewKeys_needsNewCredentials() {
    enrol(1, PROVED);
    world.trusteeCertificates().clear();
    world.addTrustee("light");
    world.restartAll();

    assertThat(needsNewCredentials()).isTrue();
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
    assertThat(replace(first, 1).credentials().reporting().fromMillis())
        .isEqualTo((firstExpiry() / (60 * MINUTE) + 1) * 60 * MINUTE);
  }

  @Test
  void enrolment_thatCannotWork_saysWhy() {
    Enrolment perEvent =
        world.enrolment("s0", PROVED_NOISY).withDevice(DeviceOptions.DEFAULT.withPerEvent());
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

  private boolean needsNewCredentials() {
    return host.host()
        .inspect(world.now(), reports -> reports.stream("s0"))
        .orElseThrow()
        .needsNewCredentials();
  }

  private Plan twoServerPlan(Disclosure disclosure, String route) {
    return new Plan(
        world.topics().deployment(),
        "service",
        "q",
        route,
        9,
        new ProtocolSetup.TwoServer(
            new Committee(world.trusteeCertificates(), 3, List.of()), SENSOR),
        disclosure,
        world.bind(TOTALS).filter(),
        0,
        Long.MAX_VALUE,
        3,
        1,
        Plan.DEFAULT_DELTA_EXPONENT,
        List.of(),
        3,
        Bytes.EMPTY,
        null,
        null,
        Plan.DEFAULT_LATE_MILLIS,
        Lineage.first(3));
  }

  private static Enrolment second(String owner, String policy) {
    return Enrolment.of(owner, "second", "Sensor")
        .withPolicy(PolicyText.of("policy", policy).withBackfill());
  }
}
