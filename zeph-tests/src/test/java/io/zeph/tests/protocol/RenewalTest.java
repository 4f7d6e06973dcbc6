package io.zeph.tests.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.tests.world.ControllerNode;
import io.zeph.tests.world.Device;
import io.zeph.tests.world.Logs;
import io.zeph.tests.world.TrusteeNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two-server queries go on for longer than any consent lasts. */
class RenewalTest extends Fleet {
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** Where a round of one day and one of ten days both start. */
  private static final long FIRST = (START.toEpochMilli() / DAY / 10 + 1) * 10 * DAY;

  private final TrusteeNode light = world.addTrustee("light");

  RenewalTest() {
    super(
        """
        name: Sensor
        tick: 1d
        maxEventsPerTick: 1
        streamAttributes:
          - {name: level, type: integer, min: 0, max: 8}
        streamPolicyOptions:
          - {name: proved, option: aggregate, clients: [3], window: [1d, 10d], collusion: 0.1, protocol: two-server}
        """);
    world.jumpTo(FIRST);
  }

  @BeforeAll
  static void needsRust() {
    assumeTrue(Reports.isAvailable());
  }

  @Test
  void consent_isRenewedUnasked_onceADay_andNeedsNoNewPlan() {
    enrolFor(host, 3, 1);
    launchFor(1, 5);

    IntStream.range(0, 10).forEach(this::playDay);

    assertThat(outcomes()).hasSize(10).containsOnly("7/3");
    assertThat(toLightServer(Broadcast.SignedPlan.class)).hasSize(1);
    assertThat(toLightServer(Broadcast.Renewals.class)).hasSize(3 * 10);
  }

  @Test
  void lightServer_seesConsentRunOut_onlyWhileItsControllerIsGone() {
    enrolFor(host, 3, 1);
    ControllerNode other = world.addController();
    enrolFor(other, 1, 1);
    launchFor(1, 5);
    playDay(0);
    assertThat(left("consent")).isBetween(4 * DAY, 7 * DAY);
    assertThat(left("trustee_certificate")).isGreaterThan(7 * DAY);

    other.crash();
    IntStream.range(1, 4).forEach(this::playDay);

    assertThat(left("consent")).isBetween(DAY, 3 * DAY);
  }

  private long left(String kind) {
    return light.host().expiries(world.now()).stream()
            .filter(each -> each.kind().equals(kind))
            .findAny()
            .orElseThrow()
            .at()
            .toEpochMilli()
        - world.now();
  }

  @Test
  void round_thatOutlastsItsRostersConsent_opens() {
    enrolFor(host, 3, 10);
    launchFor(10, 5);

    IntStream.range(0, 10).forEach(this::playDay);

    assertThat(outcomes()).containsExactly("70/3");
  }

  @Test
  void lightServer_thatRestarts_getsTheRenewalsAgain() {
    enrolFor(host, 3, 1);
    launchFor(1, 5);
    IntStream.range(0, 8).forEach(this::playDay);

    light.crashBefore(Dropouts.FORMAT::matches);
    playDay(8);
    world.restartAll();
    light.start();
    world.settle();

    assertThat(outcomes()).hasSize(9).containsOnly("7/3");
  }

  @Test
  void ownerWhoseControllerIsGone_dropsOut_stopsNobody_andReturnsWithIt() {
    enrolFor(host, 3, 1);
    ControllerNode other = world.addController();
    enrolFor(other, 1, 1);
    launchFor(1, 5);
    other.crash();

    IntStream.range(0, 9).forEach(this::playDay);
    other.start();
    world.settle();

    assertThat(outcomes())
        .hasSize(9)
        .startsWith("15/4", "15/4", "15/4", "15/4", "15/4")
        .endsWith("7/3", "7/3", "15/4");
    assertThat(world.counted(ServerCounters.Event.STREAMS_EXCLUDED))
        .containsOnlyKeys("consent_missing");
  }

  @Test
  void ownerWhoseConsentIsBadlySigned_stopsNobody() {
    enrolFor(host, 3, 1);
    ControllerNode other = world.addController();
    enrolFor(other, 1, 1);
    launchFor(1, 5);
    other.crash();
    IntStream.range(0, 9).forEach(this::playDay);

    announceWithLaterExpiry("s3");
    world.runUntil(world.now() + 10_000);

    assertThat(world.counted(ServerCounters.Event.RECORDS_REJECTED)).isEmpty();
    assertThat(outcomes()).hasSize(9).endsWith("7/3");
  }

  @Test
  void narrowerConsent_takesNothingFromARoundThatHasCountedItsOwner() {
    List<Device> devices = enrolFor(host, 4, 1);
    launchFor(1, 3600);
    IntStream.range(0, 8).forEach(this::playDay);
    world.runUntil(FIRST + 9 * DAY);
    devices.subList(0, 3).forEach(device -> send(device, 8));
    world.settle();

    devices.get(0).setPolicy("privacyPolicy: {}");
    world.runUntil(world.now() + 1);
    devices.get(0).setPolicy(policyFor(1));
    world.settle();
    light.crash();
    light.start();
    send(devices.get(3), 8);
    world.settle();

    assertThat(outcomes()).hasSize(9).endsWith("15/4");
  }

  /** As an owner with a new certificate, which keeps the old consent's signature. */
  private void announceWithLaterExpiry(String stream) {
    Annotation real =
        world.logs().of(world.topics().records()).stream()
            .filter(message -> message.key().equals(stream))
            .map(message -> SignedAnnotation.FORMAT.decode(message.value()).annotation())
            .findFirst()
            .orElseThrow();
    Annotation.Epoch epoch = real.epochs().get(0);
    Registration old = epoch.registration();
    Consent later =
        new Consent(
            old.consent().attributes(),
            new Consent.Span(0, Long.MAX_VALUE, world.now() + 3 * DAY),
            old.consent().signature());
    PrivateKeys keys = PrivateKeys.generate(world.random());
    Annotation lie =
        new Annotation(
            real.deployment(),
            stream,
            real.version() + 1,
            world
                .issuer()
                .issue(
                    Role.OWNER, stream, keys.publicKeys(), START, START.plus(Duration.ofDays(99))),
            real.schema(),
            real.tickMillis(),
            real.skipTicks(),
            real.metadata(),
            real.policy(),
            0,
            List.of(
                new Annotation.Epoch(
                    0,
                    0,
                    epoch.slots(),
                    List.of(),
                    false,
                    epoch.sealedIngestKey(),
                    new Registration(old.device(), old.lightServer(), old.sealedKey(), 0, later))));
    Bytes body = Bytes.of(Annotation.FORMAT.encode(lie));
    SignedAnnotation signed = new SignedAnnotation(body, keys.sign(SignedAnnotation.LABEL, body));
    world.logs().append(world.topics().records(), stream, SignedAnnotation.FORMAT.encode(signed));
  }

  private List<Device> enrolFor(ControllerNode node, int count, int days) {
    return enrol(node, count, policyFor(days), Map.of());
  }

  private static String policyFor(int days) {
    return "trustees: [light]\nprivacyPolicy: {level: {option: proved, window: %dd}}"
        .formatted(days);
  }

  private void launchFor(int days, int graceSeconds) {
    launch(
        TOTALS.replace("1 MINUTE", days + " DAYS").replace("5 SECONDS", graceSeconds + " SECONDS"));
  }

  private void playDay(int day) {
    world.runUntil(FIRST + (day + 1) * DAY);
    host.host().process(List.of(), world.now());
    world.settle();
    world.devices().forEach(device -> send(device, day));
    world.settle();
  }

  private static void send(Device device, int day) {
    int number = Integer.parseInt(device.id().substring(1));
    device.read(FIRST + day * DAY, Map.of("level", 1 << number));
    device.advance(FIRST + (day + 1) * DAY).upload();
  }

  private Stream<Broadcast> toLightServer(Class<? extends Broadcast> kind) {
    return world.logs().of(world.topics().trustees()).stream()
        .map(Logs.Message::value)
        .filter(Broadcast.FORMAT::matches)
        .map(Broadcast.FORMAT::decode)
        .filter(kind::isInstance);
  }
}
