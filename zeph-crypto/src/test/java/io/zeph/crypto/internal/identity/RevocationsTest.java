package io.zeph.crypto.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.engine.Engine;
import java.io.IOException;
import java.math.BigInteger;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.PrivateKeyFactory;
import org.junit.jupiter.api.Test;

class RevocationsTest {
  private static final Instant END = Instant.ofEpochSecond(1000);

  private final SecureRandom random = Fixtures.seeded(9);
  private final Issuer issuer = Issuer.create("ca", Instant.EPOCH, END, random);
  private final Trust trust = Trust.of(issuer.certificate());
  private final Identity owner =
      Trust.parseUnverified(
          issuer.issue(
              Role.OWNER, "o", PrivateKeys.generate(random).publicKeys(), Instant.EPOCH, END));

  @Test
  void with_inAnyOrder_keepsOnlyTheListsThatStillProveSomething() {
    RevocationList newest = list(40, 50, 2, 3);
    RevocationList lasting = list(30, 900, 2);
    RevocationList onlyProof = list(10, 20, 1, 2);
    List<RevocationList> all =
        new ArrayList<>(List.of(newest, lasting, list(20, 30, 3), onlyProof, list(0, 10, 1)));

    Random order = new Random(1);
    for (int round = 0; round < 30; round++) {
      Collections.shuffle(all, order);
      Revocations held = Revocations.NONE;
      for (RevocationList each : all) {
        held = held.with(each);
      }
      assertThat(held.lists()).containsExactly(newest, lasting, onlyProof);
      assertThat(all).noneMatch(held::lacks);
    }
  }

  @Test
  void with_expiredListFromAnotherParty_setsNoExpiry() {
    assertThat(trust.with(list(0, 10, 1)).isCurrent(owner, END)).isTrue();
  }

  @Test
  void with_laterListFromAnotherParty_putsOffTheOperatorsExpiry() {
    Trust renewed = trust.withRevocations(list(0, 10).der()).with(list(5, 20));

    assertThat(renewed.isCurrent(owner, Instant.ofEpochSecond(20))).isTrue();
    assertThat(renewed.isCurrent(owner, Instant.ofEpochSecond(21))).isFalse();
  }

  @Test
  void read_changedCutOrLongerList_throws() {
    Bytes der = list(0, 10, 1).der();
    List<Bytes> wrong = new ArrayList<>(Fixtures.mutations(der));
    wrong.addAll(
        List.of(
            Bytes.EMPTY, der.prefix(50), Bytes.fromHex(der.hex() + "00"), issuer.certificate()));

    for (Bytes each : wrong) {
      assertThatThrownBy(() -> trust.read(each)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void read_entryThatACompleteListCannotHave_throws() throws IOException {
    GeneralNames other = new GeneralNames(new GeneralName(X509.commonName("other")));

    assertRefused(Extension.create(Extension.certificateIssuer, false, other), "indirect");
    assertRefused(
        Extension.create(Extension.reasonCode, false, CRLReason.lookup(CRLReason.removeFromCRL)),
        "takes a revocation back");
    assertRefused(
        Extension.create(new ASN1ObjectIdentifier("1.2.3.4"), true, DERNull.INSTANCE),
        "an entry with an unknown critical extension");
  }

  private void assertRefused(Extension ofEntry, String cause) throws IOException {
    Ed25519PrivateKeyParameters key =
        (Ed25519PrivateKeyParameters)
            PrivateKeyFactory.createKey(Pem.decode(Pem.PRIVATE_KEY, issuer.toPem()).toArray());
    Bytes der =
        X509.der(
            new X509v2CRLBuilder(X509.commonName("ca"), Date.from(END))
                .addCRLEntry(BigInteger.ONE, Date.from(END), new Extensions(ofEntry))
                .build(X509.signer(Engine.current(), key.getEncoded()))
                .toASN1Structure());

    assertThatThrownBy(() -> trust.read(der)).hasMessageContaining(cause);
  }

  private RevocationList list(long from, long until, long... serials) {
    return trust.read(
        issuer.revocationList(
            LongStream.of(serials).mapToObj(BigInteger::valueOf).toList(),
            Instant.ofEpochSecond(from),
            Instant.ofEpochSecond(until)));
  }
}
