package io.zeph.crypto.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrimitivesTest {
  @Test
  void hkdf_vectors_match() throws IOException {
    for (Vector v : Vector.of("hkdf")) {
      byte[] expected = v.array("output");
      assertThat(
              Kdf.hkdfExpand(
                  Kdf.hkdfExtract(new byte[0], v.array("key")), v.array("info"), expected.length))
          .isEqualTo(expected);
    }
  }

  @Test
  void hmac_vectors_match() throws IOException {
    for (Vector v : Vector.of("hmac")) {
      byte[] data = v.array("data");
      assertThat(new Hmac(v.secret("key")).tag(data, data.length)).isEqualTo(v.array("tag"));
    }
  }

  @Test
  void merkleRoot_vectors_match() throws IOException {
    for (Vector v : Vector.of("merkle")) {
      List<Bytes> leaves = v.list("leaves").stream().map(Bytes::fromHex).toList();
      assertThat(Hashes.merkleRoot(leaves)).isEqualTo(v.bytes("root"));
    }
  }

  @Test
  void sha256_sameBytesCutDifferently_differs() {
    assertThat(Hashes.sha256("a", new byte[] {1}, new byte[] {2, 3}))
        .isNotEqualTo(Hashes.sha256("a", new byte[] {1, 2}, new byte[] {3}));
  }

  @Test
  void secret_printedOrHashed_showsNothingOfItsContent() {
    SecureRandom random = Fixtures.seeded(1);
    Secret one = Secret.random(32, random);
    Secret other = Secret.random(32, random);
    assertThat(one).isNotEqualTo(other).hasToString(other.toString()).hasSameHashCodeAs(other);
  }

  @Test
  void secret_tooShort_throws() {
    assertThatThrownBy(() -> Secret.of(new byte[15])).isInstanceOf(IllegalArgumentException.class);
  }
}
