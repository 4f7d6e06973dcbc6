package io.zeph.crypto.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.engine.Engine;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrustTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final Instant START = NOW.minusSeconds(100);
  private static final Instant END = NOW.plusSeconds(100);

  private final SecureRandom random = Fixtures.seeded(8);
  private final Issuer issuer = Issuer.create("ca", Instant.EPOCH, END.plusSeconds(100), random);
  private final Issuer namesake = Issuer.create("ca", Instant.EPOCH, END, random);
  private final Trust trust = Trust.of(issuer.certificate());
  private final PrivateKeys keys = PrivateKeys.generate(Engine.pureJava(), random);
  private final Bytes owner = issuer.issue(Role.OWNER, "owner-1", keys.publicKeys(), START, END);
  private final Identity identity = Trust.parseUnverified(owner);

  @ParameterizedTest
  @ValueSource(strings = {"owner-1", "a,CN=b+O=c", "#0c0141", " Zürich \\ \"7\" "})
  void verify_issuedCertificate_givesItsNameAndKeys(String name) throws UntrustedException {
    Bytes certificate = issuer.issue(Role.TRUSTEE, name, keys.publicKeys(), START, END);
    Identity verified = trust.verify(certificate, Role.TRUSTEE, NOW);
    assertThat(verified.name()).isEqualTo(name);
    assertThat(verified.keys()).isEqualTo(keys.publicKeys());
    assertThat(trust.isCurrent(verified, NOW)).isTrue();
    assertThat(List.of(START, END))
        .allMatch(now -> new CertificateLife(verified).holdsAt(now, trust));
  }

  @Test
  void verify_forgedByAnIssuerOfTheSameName_throws() {
    Bytes forged = namesake.issue(Role.OWNER, "owner-1", keys.publicKeys(), START, END);
    assertUntrusted(trust, forged, NOW, "not signed by the pinned issuer");
  }

  @Test
  void verify_changedOrCutCertificate_throws() {
    for (Bytes changed : Fixtures.mutations(owner)) {
      assertUntrusted(trust, changed, NOW, "certificate");
    }
    assertUntrusted(trust, Bytes.EMPTY, NOW, "malformed");
    assertUntrusted(trust, owner.prefix(100), NOW, "malformed");
    assertUntrusted(trust, Bytes.fromHex(owner.hex() + "00"), NOW, "malformed");
  }

  @Test
  void verify_issuersOwnCertificate_throws() {
    assertUntrusted(trust, issuer.certificate(), NOW, "subject");
  }

  @Test
  void verify_wrongRoleEvenIfCached_throws() throws UntrustedException {
    trust.verify(owner, Role.OWNER, NOW);
    assertThatThrownBy(() -> trust.verify(owner, Role.SERVICE, NOW))
        .hasMessage("the certificate's role is owner, not service");
  }

  @Test
  void verify_outsideValidityEvenIfCached_throws() throws UntrustedException {
    assertThat(trust.verify(owner, Role.OWNER, START)).isEqualTo(identity);
    assertThat(trust.verify(owner, Role.OWNER, END)).isEqualTo(identity);
    assertLapsed(trust, START.minusSeconds(1), "not valid before");
    assertLapsed(trust, END.plusSeconds(1), "expired");
  }

  @Test
  void verify_issuerExpired_throws() {
    Bytes lasting = issuer.issue(Role.OWNER, "o", keys.publicKeys(), START, END.plusSeconds(999));
    assertUntrusted(trust, lasting, END.plusSeconds(101), "issuer's certificate is not valid");
  }

  @Test
  void verify_revokedEvenIfCachedOrLaterUnlisted_throws() throws UntrustedException {
    trust.verify(owner, Role.OWNER, NOW);
    Trust revoked =
        trust.withRevocations(issuer.revocationList(List.of(identity.serial()), START, END));
    assertLapsed(revoked, NOW, "revoked");
    assertLapsed(
        revoked.withRevocations(issuer.revocationList(List.of(), NOW, END)), NOW, "revoked");
  }

  @Test
  void verify_staleRevocationList_throws() {
    Trust listed =
        trust.withRevocations(issuer.revocationList(List.of(BigInteger.TEN), START, NOW));
    assertThat(listed.isCurrent(identity, NOW)).isTrue();
    assertLapsed(listed, NOW.plusSeconds(1), "revocation list expired");
  }

  @Test
  void withRevocations_forgedList_throws() {
    assertThatThrownBy(() -> trust.withRevocations(namesake.revocationList(List.of(), START, END)))
        .hasMessageContaining("not signed by the pinned issuer");
  }

  @Test
  void of_partysCertificate_throws() {
    assertThatThrownBy(() -> Trust.of(owner)).hasMessageContaining("not a CA");
  }

  @Test
  void issue_requestToAnIssuerReadFromPem_verifies() throws UntrustedException {
    String request = keys.certificateRequestPem(Role.OWNER, "owner-2");
    Bytes certificate =
        Issuer.fromPem(issuer.toPem(), random).issue(request, Role.OWNER, START, END);
    assertThat(trust.verify(certificate, Role.OWNER, NOW).keys()).isEqualTo(keys.publicKeys());
  }

  @Test
  void issue_requestForAnotherRoleOrWithABadSignature_throws() {
    String request = keys.certificateRequestPem(Role.SERVICE, "s");
    assertThatThrownBy(() -> issuer.issue(request, Role.OWNER, START, END))
        .hasMessageContaining("for the role service");
    List<Bytes> changed = Fixtures.mutations(Pem.decode(Pem.REQUEST, request));
    String forged = Pem.encode(Pem.REQUEST, changed.get(changed.size() - 5));
    assertThatThrownBy(() -> issuer.issue(forged, Role.SERVICE, START, END))
        .hasMessageContaining("not signed by its own key");
  }

  @Test
  void fromPem_keyOfAnotherIssuer_throws() {
    String mixed = Pem.encodeCertificate(issuer.certificate()) + namesake.toPem();
    assertThatThrownBy(() -> Issuer.fromPem(mixed, random)).hasMessageContaining("does not belong");
  }

  private void assertLapsed(Trust judge, Instant now, String reason) {
    assertUntrusted(judge, owner, now, reason);
    assertThat(judge.isCurrent(identity, now)).isFalse();
    assertThat(new CertificateLife(identity).holdsAt(now, judge)).isFalse();
  }

  private static void assertUntrusted(Trust judge, Bytes certificate, Instant now, String reason) {
    assertThatThrownBy(() -> judge.verify(certificate, Role.OWNER, now))
        .isInstanceOf(UntrustedException.class)
        .hasMessageContaining(reason);
  }
}
