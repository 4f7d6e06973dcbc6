package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.AGGREGATE;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.YAML;
import static io.zeph.controller.internal.Deployment.at;
import static io.zeph.controller.internal.Deployment.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.controller.DeviceOptions;
import io.zeph.controller.Enrolment;
import io.zeph.controller.OwnerInfo;
import io.zeph.controller.PolicyText;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.schema.Column;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class RegistryTest extends HostFixture {
  private void assertInvalid(Consumer<Registry> change, String message) {
    assertThatThrownBy(() -> zeph.host.apply(zeph.now, change))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void enrol_announcesAnIngestKeyThatOnlyTheServiceOpens() {
    homes(1);
    Annotation annotation = zeph.annotations.get(0);

    assertThat(annotation.policySinceMillis()).isEqualTo(zeph.now);
    assertThat(annotation.epochs().get(0).width()).isEqualTo(Deployment.SCHEMA.width());
    assertThat(ingestKey(annotation))
        .isEqualTo(zeph.devices.get("home0").auth.ingestKey().expose());
  }

  @Test
  void newServiceKey_resealsIngestKeysAndDropsOldPlans() {
    zeph.plan(homes(3)).publish().ask(FIRST);
    zeph.service = PrivateKeys.generate(zeph.random);
    zeph.restart();
    zeph.send();

    assertThat(ingestKey(zeph.annotations.get(3)))
        .isEqualTo(zeph.devices.get("home0").auth.ingestKey().expose());
    assertThat(List.of(zeph.rows("plan_part"), zeph.rows("claim"))).containsOnly(0L);
  }

  private byte[] ingestKey(Annotation annotation) {
    return zeph.service
        .open(
            Annotation.INGEST_KEY_LABEL,
            Annotation.ingestKeyContext("zeph", "home0", 0),
            annotation.epochs().get(0).sealedIngestKey())
        .orElseThrow();
  }

  @Test
  void enrol_oneBadEntry_enrolsNone() {
    homes(1);
    Enrolment good = Enrolment.of("home0", "good", "Meter");
    Enrolment next = Enrolment.of("home0", "next", "Meter");
    Map<Enrolment, String> faults =
        Map.of(
            good,
            "the stream 'good' already exists",
            Enrolment.of("home0", "home0", "Meter"),
            "the stream 'home0' already exists",
            Enrolment.of("nobody", "next", "Meter"),
            "there is no owner 'nobody'",
            Enrolment.of("home0", "a\nb", "Meter"),
            "no control characters",
            Enrolment.of("home0", "next", "Metre"),
            "Meter",
            next.withMetadata(Map.of("regoin", "x")),
            "stream 'next': ",
            next.withPolicy(policy("{option: none}")),
            "policy.yaml:2",
            next.withPolicy(PolicyText.of("p", "id: other\nprivacyPolicy: {}")),
            "is for the stream 'other'",
            next.withDevice(new DeviceOptions(List.of("cold"), false)),
            "cold");

    faults.forEach(
        (bad, message) -> assertInvalid(registry -> registry.enrol(List.of(good, bad)), message));
    assertThat(zeph.reports().streams("home0")).hasSize(1);
    assertThat(zeph.host.outbox()).isEmpty();
  }

  @Test
  void certificate_ofOtherKeysNameRoleOrIssuer_isRefused() {
    String request =
        zeph.host.change(zeph.now, registry -> registry.createOwners(List.of("ann"))).get("ann");
    PublicKeys keys =
        Trust.parseUnverified(zeph.issuer.issue(request, Role.OWNER, at(0), NEXT_YEAR)).keys();
    Issuer other = Issuer.create("issuer", at(0), NEXT_YEAR, zeph.random);

    assertInvalid(
        registry -> registry.enrol(List.of(Enrolment.of("ann", "s", "Meter"))),
        "no certificate yet");
    for (Bytes wrong :
        List.of(
            zeph.issuer.issue(Role.OWNER, "ann", freshKeys(), at(0), NEXT_YEAR),
            zeph.issuer.issue(Role.OWNER, "bob", keys, at(0), NEXT_YEAR),
            zeph.issuer.issue(Role.SERVICE, "ann", keys, at(0), NEXT_YEAR),
            other.issue(Role.OWNER, "ann", keys, at(0), NEXT_YEAR))) {
      assertInvalid(registry -> registry.installCertificates(Map.of("ann", wrong)), "'ann'");
    }
  }

  @Test
  void names_withSqlInThem_stayText() {
    String name = "x'); DROP TABLE owner; --";
    zeph.enrol(name, 1, policy(AGGREGATE));
    zeph.restart();

    assertThat(zeph.reports().owners()).extracting(OwnerInfo::name).containsExactly(name + 0);
  }

  @Test
  void replaceDevice_splitsTheStreamAtTheBorder() {
    Server server = zeph.plan(homes(3)).publish();
    Device stolen = server.device(0);
    Credentials fresh =
        zeph.host.change(zeph.now, registry -> registry.replaceDevice("home0", null, null));
    zeph.restart();

    assertThat(fresh.master()).isNotEqualTo(stolen.credentials.master());
    assertThat(fresh.fromTick() * Deployment.SCHEMA.tickMillis()).isEqualTo(SECOND.start());
    assertThat(server.verdict(SECOND)).isEqualTo("invalid_seals");
    zeph.equip(fresh);
    assertThat(server.verdict(FIRST)).isEqualTo("invalid_seals");
    assertThat(server.result(SECOND)).containsExactly(3, 33);
    zeph.equip(stolen.credentials);
    assertThat(server.result(FIRST)).containsExactly(3, 33);
  }

  @Test
  void replaceDevice_badBorder_isRefused() {
    homes(1);
    zeph.host.apply(zeph.now, registry -> registry.replaceDevice("home0", at(2 * HOUR), null));

    assertInvalid(registry -> registry.replaceDevice("home0", at(0), null), "in the future");
    assertInvalid(registry -> registry.replaceDevice("home0", Instant.MAX, null), "in the future");
    assertInvalid(
        registry -> registry.replaceDevice("home0", at(1), null), "such as 2030-01-07T00:30:00Z");
    assertInvalid(
        registry -> registry.replaceDevice("home0", at(HOUR), null), "before the last device's");
  }

  @Test
  void newSchemaVersion_reachesADeviceWhenItIsReplaced() {
    List<String> homes = homes(3);
    String wider = YAML.replace("{name: heat,", "{name: heat, aggregations: [var],");
    assertInvalid(
        registry -> registry.registerSchema("s", YAML.replace("30m", "15m")), "tick changed");
    assertThat(
            zeph.host.change(zeph.now, registry -> registry.registerSchema("s", wider)).version())
        .isEqualTo(2);
    assertThat(zeph.host.change(zeph.now, registry -> registry.registerSchema("s", YAML)).version())
        .isOne();
    zeph.equip(zeph.host.change(zeph.now, registry -> registry.replaceDevice("home0", null, null)));
    zeph.restart();

    assertThat(zeph.devices.get("home0").credentials.schemaYaml()).endsWith(wider);
    assertThat(
            zeph.plan(homes)
                .with(p -> p.column = Column.squares(Draft.HEAT, null, null))
                .publish()
                .ask(SECOND)
                .verdicts())
        .containsExactlyInAnyOrder("ready", "schema_mismatch", "schema_mismatch");
    assertThat(zeph.plan(homes).publish().result(SECOND)).containsExactly(3, 33);
  }

  @Test
  void ownerErasedMidQuery_leavesAndTheOthersGoOn() {
    Server server = zeph.plan(homes(4)).publish();
    server.run(FIRST);
    server.ask(SECOND);
    zeph.host.apply(zeph.now, registry -> registry.erase("home3"));

    assertThat(zeph.send().verdicts()).containsExactly("unknown_stream");
    assertThat(zeph.annotations.get(4))
        .matches(Annotation::erased)
        .matches(last -> last.policy().choices().isEmpty());
    zeph.restart();
    assertThat(server.open(SECOND, server.fix(SECOND, 0, 1, 2).tokens(), 0, 1, 2))
        .containsExactly(3, 33);
    assertThat(zeph.send(server.request(3, THIRD)).messages()).isEmpty();
    assertThat(zeph.reports().owner("home3")).isEmpty();
  }
}
