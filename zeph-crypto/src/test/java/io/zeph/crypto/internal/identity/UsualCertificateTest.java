package io.zeph.crypto.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509CertificateHolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsualCertificateTest {
  private static final Instant START = Instant.parse("2030-01-31T12:34:56Z");

  private final SecureRandom random = Fixtures.seeded(11);
  private final Issuer issuer = Issuer.create("ca", Instant.EPOCH, START, random);
  private final PublicKeys keys = PrivateKeys.generate(random).publicKeys();

  @ParameterizedTest
  @CsvSource({
    "OWNER, 1, 2049-12-31T23:59:59Z",
    "SERVICE, 70, 2050-01-01T00:00:00Z",
    "TRUSTEE, 2000, 2132-02-29T01:02:03Z"
  })
  void read_whatTheIssuerWrites_isWhatBouncyCastleReads(Role role, int letters, Instant end) {
    Bytes der = issuer.issue(role, "ü".repeat(letters), keys, Instant.EPOCH, end);
    assertThat(UsualCertificate.read(der))
        .isNotNull()
        .extracting(UsualCertificate::identity)
        .isEqualTo(Trust.parseAnyLayout(der));
  }

  @Test
  void read_anyChangedBit_leavesItToBouncyCastleOrAgreesWithIt() throws IOException {
    byte[] der =
        issuer
            .issue(Role.OWNER, "Zürich-7", keys, START, Instant.parse("2050-01-01T00:00:00Z"))
            .toArray();
    int read = 0;
    for (int bit = 0; bit < Byte.SIZE * der.length; bit++) {
      byte[] changed = der.clone();
      changed[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      UsualCertificate usual = UsualCertificate.read(Bytes.of(changed));
      if (usual != null) {
        read++;
        X509CertificateHolder general = X509.certificate(Bytes.of(changed));
        assertThat(usual.identity()).isEqualTo(Trust.parseAnyLayout(Bytes.of(changed)));
        assertThat(usual.issuer()).isEqualTo(X509.der(general.getIssuer()));
        assertThat(usual.signed().content()).isEqualTo(Signed.split(Bytes.of(changed)).content());
        assertThat(usual.signed().signature()).isEqualTo(general.getSignature());
        assertThat(PinnedIssuer.isAuthority(general)).isFalse();
        assertThat(X509.allows(general, KeyUsage.digitalSignature)).isTrue();
      }
    }
    assertThat(read).isBetween(1000, 2000);
  }

  @Test
  void read_cutOrExtended_isNull() {
    Bytes der = issuer.issue(Role.OWNER, "o", keys, START, START);
    assertThat(IntStream.range(0, der.length()))
        .allMatch(length -> UsualCertificate.read(der.prefix(length)) == null);
    assertThat(UsualCertificate.read(Bytes.fromHex(der.hex() + "00"))).isNull();
    assertThat(UsualCertificate.read(Bytes.fromHex("308300" + der.hex().substring(4)))).isNull();
  }
}
