package io.zeph.controller.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.controller.AuditTrail;
import io.zeph.controller.Enrolment;
import io.zeph.controller.GrantRequest;
import io.zeph.controller.PolicyText;
import io.zeph.controller.Retention;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Issuer;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.history.ReaderText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an owner's exported history holds, and what its reader can tell from it. */
class AuditTrailTest extends CopiesFixture {
  private static final ObjectMapper JSON = new ObjectMapper();

  @BeforeEach
  void start() {
    startWith(Keys.APART);
  }

  @Test
  void trail_tellsEachChangeInOrder_withReleasesBeforeTheWithdrawal() {
    zeph.plan(homes(3)).publish().run(FIRST);
    zeph.now += Deployment.DAY;
    String reader = ReaderText.formatKey(freshKeys());
    GrantRequest care =
        GrantRequest.of(
            "home0", "care", reader, List.of("home0"), List.of("use"), Deployment.at(0));
    change(registry -> registry.setMetadata("home0", Map.of("region", "Hidden Valley")));
    change(registry -> registry.grants().grant(care, false));
    change(registry -> registry.grants().stop("home0", "care"));
    change(registry -> registry.grants().end("home0", "care"));
    change(registry -> registry.grants().pass("home0", reader));
    change(registry -> registry.replaceDevice("home0", null, null));
    change(registry -> registry.withdrawPolicy("home0"));
    change(registry -> registry.withdrawPolicy("home0"));
    zeph.setPolicy("home0", Deployment.policy("{option: noisy}"));
    change(
        registry ->
            registry.retention().setRule("home0", new Retention(null, null, Duration.ofDays(30))));
    change(
        registry ->
            registry
                .retention()
                .rollUp(
                    "home0",
                    Deployment.at(0),
                    Deployment.at(Deployment.HOUR),
                    Duration.ofHours(1)));
    change(
        registry ->
            registry.retention().delete("home0", Deployment.at(0), Deployment.at(Deployment.HOUR)));
    change(registry -> registry.deleteStream("home0"));

    List<JsonNode> entries = entries(export("home0"));

    assertThat(entries)
        .map(entry -> entry.get("event").asText())
        .containsExactly(
            "enrolled",
            "metadata_changed",
            "grant_made",
            "grant_stopped",
            "grant_ended",
            "pass_issued",
            "device_replaced",
            "released",
            "policy_withdrawn",
            "policy_set",
            "retention_set",
            "rolled_up",
            "deleted",
            "policy_withdrawn",
            "metadata_changed",
            "stream_deleted");
    assertThat(entries.get(2).get("grantee").asText()).isEqualTo(reader);
    assertThat(entries.get(9).at("/choices/0/budget").asInt()).isEqualTo(2);
    assertThat(entries.toString()).doesNotContain("Hidden Valley", "home1");
  }

  @Test
  void policy_withMetadataInItsText_isRecordedWithoutIt_alsoWhenReconstructed() {
    homes(1);
    String text =
        "metadataAttributes: {region: Hidden Valley}\n"
            + Deployment.policy("{option: noisy}").yaml();
    zeph.setPolicy("home0", PolicyText.of("policy.yaml", text));
    assertThat(export("home0")).contains("option: noisy").doesNotContain("Hidden Valley");

    Ledger ledger = new Ledger(zeph.database);
    ledger.update("DELETE FROM audit_entry");
    ledger.removeSetting("audit trails");
    ledger.commit();
    zeph.restart();
    assertThat(export("home0"))
        .contains("reconstructed", "option: noisy")
        .doesNotContain("Hidden Valley");
  }

  @Test
  void refusedChange_leavesNoEntry() {
    homes(1);
    String before = export("home0");

    assertThatThrownBy(() -> zeph.setPolicy("home0", Deployment.policy("{option: none}")))
        .isInstanceOf(InvalidInputException.class);

    assertThat(export("home0")).isEqualTo(before);
  }

  @Test
  void window_writesNoEntry_andIsExportedExactlyOnce() {
    Server server = zeph.plan(homes(4)).publish();
    server.run(SECOND);
    assertThat(zeph.rows("audit_entry")).isEqualTo(4);
    assertThat(zeph.rows("audited_run")).isZero();
    String earlier = export("home0");
    List.of(THIRD, FIRST, Deployment.hour(5)).forEach(server::run);
    zeph.restart();

    String later = export("home0");

    verify(later).requireExtends(verify(earlier));
    assertThat(entries(later).stream().skip(1))
        .map(
            entry ->
                entry.get("windows")
                    + " "
                    + entry.findValuesAsText("from")
                    + entry.findValuesAsText("until"))
        .containsExactly(
            "1 [2030-01-07T01:00:00Z][2030-01-07T02:00:00Z]",
            "2 [2030-01-07T00:00:00Z, 2030-01-07T02:00:00Z][2030-01-07T01:00:00Z,"
                + " 2030-01-07T03:00:00Z]",
            "1 [2030-01-07T05:00:00Z][2030-01-07T06:00:00Z]");
    assertThat(export("home0")).isEqualTo(later);
  }

  @Test
  void export_checksOutWithTheJdkAlone() throws Exception {
    zeph.plan(homes(3)).publish().run(FIRST);
    List<String> lines = export("home0").lines().toList();

    String previous = "0".repeat(64);
    for (String line : lines.subList(0, 3)) {
      assertThat(json(line).get("previous").asText()).isEqualTo(previous);
      previous = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(ascii(line)));
    }
    Signature signature = Signature.getInstance("Ed25519");
    signature.initVerify(
        CertificateFactory.getInstance("X.509")
            .generateCertificate(
                new ByteArrayInputStream(json(lines.get(2)).get("certificate").binaryValue()))
            .getPublicKey());
    for (String part : List.of("zeph/v1/audit-trail", lines.get(2))) {
      signature.update(ByteBuffer.allocate(4).putInt(part.length()).array());
      signature.update(ascii(part));
    }
    assertThat(signature.verify(json(lines.get(3)).get("signature").binaryValue())).isTrue();
  }

  @Test
  void export_withAnyLineAlteredDroppedRepeatedOrMoved_isRefused() {
    zeph.plan(homes(3)).publish().run(FIRST);
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    List<String> lines = export("home0").lines().toList();

    for (int i = 0; i < lines.size(); i++) {
      int at = i;
      List<Consumer<List<String>>> edits =
          List.of(
              copy -> copy.set(at, copy.get(at).replaceFirst("\\{", "{\"note\":1,")),
              copy -> copy.remove(at),
              copy -> copy.add(at, copy.get(at)),
              copy -> copy.subList(at, copy.size()).clear(),
              copy -> Collections.swap(copy, at, (at + 1) % copy.size()));
      for (Consumer<List<String>> edit : edits) {
        List<String> copy = new ArrayList<>(lines);
        edit.accept(copy);
        assertThatThrownBy(() -> verify(String.join("\n", copy)))
            .isInstanceOf(InvalidInputException.class);
      }
    }
    assertThat(verify("\uFEFF" + String.join("\r\n", lines) + "\r\n\r\n").entries()).hasSize(3);
  }

  @Test
  void export_underAnotherIssuerOrALapsedCertificate_isRefused() {
    homes(1);
    String export = export("home0");
    Issuer other = Issuer.create("issuer", Deployment.at(-Deployment.DAY), NEXT_YEAR, zeph.random);
    Identity owner = Trust.parseUnverified(zeph.certificates.get("home0"));
    String revoked =
        Pem.encodeCrl(
            zeph.issuer.revocationList(List.of(owner.serial()), Deployment.at(0), NEXT_YEAR));

    assertThatThrownBy(
            () -> AuditTrail.verify(export, Pem.encodeCertificate(other.certificate()), null))
        .hasMessageContaining("not signed by the pinned issuer");
    assertThatThrownBy(() -> AuditTrail.verify(export, issuer(), revoked))
        .hasMessageContaining("revoked");
    zeph.now += 4000 * Deployment.DAY;
    assertThatThrownBy(() -> verify(export("home0"))).hasMessageContaining("expired");
  }

  @Test
  void controller_thatDropsOrRewritesEntries_isFoundOutByAnEarlierExport() {
    homes(2);
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    AuditTrail earlier = verify(export("home0"));

    Ledger ledger = new Ledger(zeph.database);
    ledger.update("DELETE FROM audit_entry WHERE number = 2");
    ledger.commit();
    zeph.restart();
    assertThatThrownBy(() -> verify(export("home0")).requireExtends(earlier))
        .hasMessageContaining("entries were removed");
    zeph.setPolicy("home0", Deployment.policy("{option: open}"));
    assertThatThrownBy(() -> verify(export("home0")).requireExtends(earlier))
        .hasMessageContaining("entry 2 differs")
        .hasMessageContaining("rewritten");
    assertThatThrownBy(() -> verify(export("home1")).requireExtends(earlier))
        .hasMessageContaining("of the owner 'home0'");
  }

  @Test
  void restore_keepsTheChain_orMarksWhereItLostEntries() {
    Server server = zeph.plan(homes(3)).publish();
    Path backup = backUp();
    server.run(FIRST);
    zeph.setPolicy("home0", PolicyText.PRIVATE);
    String earlier = export("home0");
    zeph.send();

    restore(backup);
    assertThat(export("home0")).isEqualTo(earlier);

    zeph.send();
    journal.drop(0, journal.end());
    restore(backup);
    change(registry -> registry.confirm("home0"));
    String later = export("home0");
    assertThat(entries(later))
        .map(entry -> entry.get("event").asText())
        .containsExactly("enrolled", "restored", "confirmed");
    assertThatThrownBy(() -> verify(later).requireExtends(verify(earlier)))
        .hasMessageContaining("in a restore");
  }

  @Test
  void move_goesOnFromTheChainsOfBothControllers() {
    Server server = zeph.plan(homes(3)).publish();
    server.run(FIRST);
    AuditTrail fromOld = verify(export("home0"));
    server.run(SECOND);
    try (Deployment next = new Deployment(folder.resolve("next"))) {
      next.random.nextLong(); // It has the same seed, and so the same issuer, but needs other keys.
      next.enrol(List.of(Enrolment.of("home0", "shed", "Meter")));
      AuditTrail fromNew =
          verify(next.host.change(next.now, registry -> registry.auditTrail("home0")));
      String file =
          zeph.host.change(
              zeph.now, registry -> registry.exportOwner("home0", next.certificates.get("shed")));
      next.host.apply(next.now, registry -> registry.importOwner("home0", file, null));

      String moved = next.host.change(next.now, registry -> registry.auditTrail("home0"));

      verify(moved).requireExtends(fromOld);
      verify(moved).requireExtends(fromNew);
      assertThat(entries(moved))
          .map(entry -> entry.get("event").asText())
          .containsExactly(
              "enrolled",
              "released",
              "released",
              "moved_out",
              "merged",
              "moved_in",
              "device_replaced");
    }
    assertThat(zeph.rows("audit_entry")).isEqualTo(2);
  }

  @Test
  void entries_areEncryptedAtRest_andErasedWithTheirOwner() throws IOException {
    zeph.plan(homes(3)).publish().run(FIRST);
    export("home0");
    assertThat(Files.readString(backUp(), StandardCharsets.ISO_8859_1))
        .contains("home0")
        .doesNotContain("privacyPolicy", "enrolled");

    change(registry -> registry.erase("home0"));

    assertThat(zeph.rows("audit_entry")).isEqualTo(2);
    assertThat(zeph.rows("audited_run")).isZero();
  }

  private void change(Consumer<Registry> change) {
    zeph.host.apply(zeph.now, change);
  }

  private String export(String owner) {
    return zeph.host.change(zeph.now, registry -> registry.auditTrail(owner));
  }

  private String issuer() {
    return Pem.encodeCertificate(zeph.issuer.certificate());
  }

  private AuditTrail verify(String export) {
    return AuditTrail.verify(export, issuer(), null);
  }

  private List<JsonNode> entries(String export) {
    return verify(export).entries().stream().map(AuditTrailTest::json).toList();
  }

  private static JsonNode json(String line) {
    try {
      return JSON.readTree(line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
