package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.at;
import static io.zeph.controller.internal.Deployment.hour;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.PolicyText;
import io.zeph.controller.QueryInfo;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.journal.MemoryJournal;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Protocol;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a stream's devices, its ledger's past and a plan's trustees rule out. */
class PolicyEnforcerTest extends CopiesFixture {
  private static final PolicyText OWN = policy("{option: own}").withBackfill();

  @Test
  void device_answersOnlyForWindowsWithinItsEpoch() {
    zeph.enrol("home", 1, OWN);
    Server server = alone().publish();
    Credentials next = replaceDevice(at(HOUR), null);

    assertThat(Stream.of(FIRST, SECOND))
        .map(server::verdict)
        .containsExactly("ready", "invalid_seals");
    zeph.equip(next);
    assertThat(Stream.of(hour(-1), SECOND))
        .map(server::verdict)
        .containsExactly("invalid_seals", "ready");
  }

  @Test
  void epoch_thatTheStreamNeverHad_isRefused() {
    zeph.enrol("home", 1, OWN);
    Server server = alone().publish();
    Request real = RequestBatch.FORMAT.decodeTagged(server.request(0, FIRST)).requests().get(0);

    for (int epoch : List.of(-1, 1)) {
      Request lie =
          new Request(
              real.plan(),
              real.route(),
              real.party(),
              FIRST,
              0,
              epoch,
              real.chain(),
              real.marks(),
              real.links(),
              null,
              0);
      assertRefused(
          zeph.send(
              RequestBatch.FORMAT.encodeTagged(
                  RequestBatch.of(List.of(lie)), server.channel(0)::hmac)),
          "invalid_seals");
    }
  }

  @Test
  void windows_runFromTheEpochUntilTheYear10000() {
    zeph.enrol("home", 1, OWN);
    Server server = alone().publish();
    List<Mark> marks = server.device(0).marks(FIRST);
    Window beyond = new Window(TimeBounds.END_OF_TIME, TimeBounds.END_OF_TIME + HOUR);

    assertThat(server.verdict(new Window(0, HOUR))).isEqualTo("ready");
    assertRefused(zeph.send(server.request(0, beyond, marks, List.of())), "invalid_window");
  }

  @Test
  void readings_thatTheDeviceDoesNotSend_areRefused() {
    zeph.enrol("home", 1, OWN);
    zeph.setPolicy("home0", policy("{option: open}").withBackfill());
    Draft readings =
        alone().with(p -> p.scope = Disclosure.Scope.EVENTS).with(p -> p.raw = List.of("use"));

    assertThat(readings.publish().verdict(FIRST)).isEqualTo("schema_mismatch");
  }

  @Test
  void deviceThatProvesNoCounts_releasesNoShiftedSum() {
    zeph.enrol("home", 1, policy("{option: shifted}"));
    Server shifted =
        alone().with(p -> p.distortions = List.of(new Distortion("use", 1_000_000, 0))).publish();
    zeph.equip(replaceDevice(at(HOUR), DeviceOptions.DEFAULT.withLegacySdk()));

    assertThat(shifted.verdict(SECOND)).isEqualTo("counts_unproved");

    zeph.equip(replaceDevice(at(2 * HOUR), DeviceOptions.DEFAULT));
    assertThat(shifted.verdict(THIRD)).isEqualTo("ready");
  }

  @Test
  void deviceThatProvesNoCounts_releasesAPerturbedSum() {
    zeph.enrol("home", 1, policy("{option: shaken}"));
    Server shaken =
        alone().with(p -> p.distortions = List.of(new Distortion("use", 0, 1000))).publish();
    zeph.equip(replaceDevice(at(HOUR), DeviceOptions.DEFAULT.withLegacySdk()));

    assertThat(shaken.verdict(SECOND)).isEqualTo("ready");
  }

  @Test
  void attributeThatADeviceReports_opensNoOtherWay_untilItsLastConsentHasLapsed() {
    zeph.trustees = List.of(trustee(zeph.issuer));
    zeph.restart();
    String option =
        "  - {name: proved, option: aggregate, clients: [3], window: [1h], protocol: two-server}\n";
    zeph.host.apply(
        zeph.now, registry -> registry.registerSchema("meter.yaml", Deployment.YAML + option));
    zeph.enrol(
        "home", 1, PolicyText.of("p", "trustees: [t]\nprivacyPolicy: {use: proved, heat: own}"));
    zeph.setPolicy("home0", policy("{option: own}", "use", "heat").withBackfill());
    Server use = alone().publish();
    Server heat =
        alone().named("Heat").with(p -> p.column = Column.sums(Draft.HEAT, null, null)).publish();

    assertThat(use.verdict(FIRST)).isEqualTo("reported_by_device");
    assertThat(heat.verdict(FIRST)).isEqualTo("ready");

    zeph.equip(replaceDevice(at(HOUR), null));
    assertThat(Stream.of(SECOND, hour(7 * 24)))
        .map(use::verdict)
        .containsExactly("reported_by_device", "ready");
    assertThat(zeph.reports().queries("home0"))
        .extracting(QueryInfo::refusal)
        .containsExactlyInAnyOrder("reported_by_device", null);
  }

  @Test
  void planWithTrustees_needsEachOneCertified_andATwoServerPlanIsNotForControllers() {
    zeph.enrol("home", 1, OWN);
    Bytes real = trustee(zeph.issuer);
    Bytes forged = trustee(Issuer.create("issuer", at(-DAY), NEXT_YEAR, zeph.random));

    assertRefused(askWith(Protocol.TRUSTEES, real, forged), "no_trusted_trustee");
    assertRefused(askWith(Protocol.TWO_SERVER, real), "invalid_plan");
    assertThat(askWith(Protocol.TRUSTEES, real).messages())
        .singleElement()
        .matches(sent -> MaskedToken.FORMAT.matches(sent.value().toArray()));
  }

  @Test
  void restoreWithoutAJournal_suspends_andThenClosesOnlyThePast() {
    startWith(Keys.APART);
    zeph.enrol("home", 1, OWN);
    Server server = alone().publish();
    Path backup = backUp();
    zeph.journal = new MemoryJournal();
    restore(backup);

    assertThat(server.verdict(SECOND)).isEqualTo("suspended");
    assertThat(zeph.reports().queries("home0"))
        .extracting(QueryInfo::refusal)
        .containsExactly("suspended");

    zeph.host.confirmAll(zeph.now);
    assertThat(Stream.of(FIRST, SECOND))
        .map(server::verdict)
        .containsExactly("before_restore", "ready");
  }

  private Draft alone() {
    return zeph.plan(List.of("home0")).single().uncounted(0);
  }

  private Credentials replaceDevice(Instant border, DeviceOptions device) {
    return zeph.host.change(zeph.now, registry -> registry.replaceDevice("home0", border, device));
  }

  private Bytes trustee(Issuer issuer) {
    return issuer.issue(Role.TRUSTEE, "t", freshKeys(), at(-DAY), NEXT_YEAR);
  }

  private Sent askWith(Protocol protocol, Bytes... trustees) {
    Committee committee = new Committee(List.of(trustees), 1, List.of());
    Server server =
        zeph.plan(List.of("home0"))
            .with(
                p ->
                    p.setup =
                        protocol == Protocol.TRUSTEES
                            ? new ProtocolSetup.Trustees(committee)
                            : new ProtocolSetup.TwoServer(committee, ""))
            .build();
    Bytes controller = Trust.parseUnverified(zeph.certificates.get("home0")).keys().id();
    zeph.send(
        Broadcast.FORMAT.encode(
            Broadcast.Assignment.signed(
                Bytes.of(Plan.FORMAT.encode(server.plan)),
                List.of(new Broadcast.RosterMember(0, controller, "home0", true, Bytes.EMPTY)),
                List.of(),
                zeph.service)));
    return server.ask(FIRST);
  }
}
