package io.zeph.crypto.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.OnEachEngine;
import io.zeph.crypto.internal.Vector;
import io.zeph.crypto.internal.engine.Engine;
import java.io.IOException;
import java.security.SecureRandom;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;
import org.bouncycastle.crypto.params.X25519PublicKeyParameters;
import org.bouncycastle.util.Arrays;
import org.junit.jupiter.api.Test;

class KeysTest {
  private static final Bytes TEXT = Bytes.utf8("text");

  private final SecureRandom random = Fixtures.seeded(7);
  private final PrivateKeys keys = PrivateKeys.generate(Engine.pureJava(), random);
  private final PrivateKeys other = PrivateKeys.generate(Engine.pureJava(), random);

  @OnEachEngine
  void fromSeed_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("party")) {
      PrivateKeys known = PrivateKeys.fromSeed(engine, v.secret("seed"));
      assertThat(known.publicKeys())
          .isEqualTo(new PublicKeys(v.bytes("signing"), v.bytes("agreement")));
      assertThat(known.publicKeys().id()).isEqualTo(v.bytes("id"));
      assertThat(known.sign(v.text("label"), v.bytes("message"))).isEqualTo(v.bytes("signature"));
    }
  }

  @OnEachEngine
  void ed25519_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("ed25519")) {

      assertThat(
              engine.backend().verify(v.array("public"), v.array("message"), v.array("signature")))
          .as("%s", v)
          .isEqualTo(v.isValid());
    }
  }

  @OnEachEngine
  void hpke_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("hpke")) {
      byte[] info = v.array("info");
      byte[] aad = v.array("aad");
      assertThat(
              Hpke.seal(
                  engine.backend(),
                  v.array("public"),
                  info,
                  aad,
                  v.array("plaintext"),
                  v.array("seed")))
          .contains(v.array("sealed"));
      assertThat(
              Hpke.open(
                  engine.backend(),
                  v.array("private"),
                  v.array("public"),
                  info,
                  aad,
                  v.array("sealed")))
          .contains(v.array("plaintext"));
    }
  }

  @OnEachEngine
  void seal_anyMessage_isWhatBouncyCastleSeals(Engine engine) throws InvalidCipherTextException {
    HPKE suite =
        new HPKE(
            HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM128);
    byte[] recipient = keys.publicKeys().agreement().toArray();
    byte[] none = {};
    for (int length = 0; length < 200; length += 13) {
      byte[] seed = Fixtures.bytes(random, 32);
      byte[] text = Fixtures.bytes(random, length);
      byte[] info = Fixtures.bytes(random, length / 2);
      HPKEContextWithEncapsulation theirs =
          suite.setupBaseS(
              new X25519PublicKeyParameters(recipient), info, suite.deriveKeyPair(seed));
      assertThat(Hpke.seal(engine.backend(), recipient, info, none, text, seed))
          .contains(Arrays.concatenate(theirs.getEncapsulation(), theirs.seal(none, text)));
    }
  }

  @Test
  void verify_otherLabelMessageSignerOrSignature_isFalse() {
    Bytes signature = keys.sign("a", TEXT);
    PublicKeys signer = keys.publicKeys();
    assertThat(signer.verify("a", TEXT, signature)).isTrue();
    assertThat(signer.verify("b", TEXT, signature)).isFalse();
    assertThat(signer.verify("a", Bytes.EMPTY, signature)).isFalse();
    assertThat(signer.verify("a", TEXT, signature.prefix(63))).isFalse();
    assertThat(other.publicKeys().verify("a", TEXT, signature)).isFalse();
    assertThat(Fixtures.mutations(signature)).noneMatch(bad -> signer.verify("a", TEXT, bad));
  }

  @Test
  void open_otherLabelContextRecipientOrCiphertext_isEmpty() {
    Bytes sealed = keys.publicKeys().seal("a", TEXT, new byte[] {42}, random);
    assertThat(keys.open("a", TEXT, sealed)).contains(new byte[] {42});
    assertThat(keys.open("b", TEXT, sealed)).isEmpty();
    assertThat(keys.open("a", Bytes.EMPTY, sealed)).isEmpty();
    assertThat(keys.open("a", TEXT, sealed.prefix(47))).isEmpty();
    assertThat(keys.open("a", TEXT, Bytes.of(new byte[49]))).isEmpty();
    assertThat(other.open("a", TEXT, sealed)).isEmpty();
    assertThat(Fixtures.mutations(sealed)).allMatch(bad -> keys.open("a", TEXT, bad).isEmpty());
  }

  @OnEachEngine
  void agree_bothWays_givesOneSecret(Engine engine) {
    PrivateKeys self = PrivateKeys.generate(engine, random);
    assertThat(self.agree(other.publicKeys())).isEqualTo(other.agree(self.publicKeys()));
  }

  @OnEachEngine
  void agreeAndSeal_lowOrderKey_throw(Engine engine) throws IOException {
    PrivateKeys self = PrivateKeys.generate(engine, random);
    for (Vector v : Vector.of("x25519").stream().filter(v -> !v.isValid()).toList()) {
      PublicKeys weak = new PublicKeys(other.publicKeys().signing(), v.bytes("public"));
      assertThatThrownBy(() -> self.agree(weak)).isInstanceOf(WeakKeyException.class);
      assertThatThrownBy(() -> weak.seal("a", TEXT, new byte[1], random))
          .isInstanceOf(WeakKeyException.class);
    }
  }
}
