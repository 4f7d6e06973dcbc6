package io.zeph.crypto.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.Vector;
import io.zeph.crypto.internal.release.ReleasedPayloadKeys;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PayloadCipherTest {
  private static final Nonce NONCE = new Nonce(1, 2);

  private final PayloadCipher cipher =
      PayloadCipher.create(Secret.random(32, Fixtures.seeded(5)), "s", Bytes.utf8("raw"));

  @Test
  void seal_vectors_match() throws IOException {
    for (Vector v : Vector.of("payload")) {
      PayloadCipher known =
          PayloadCipher.create(v.secret("master"), v.text("stream"), v.bytes("definition"));
      assertThat(known.seal(v.number("tick"), v.nonce("nonce"), v.array("plaintext")))
          .isEqualTo(v.bytes("ciphertext"));
    }
  }

  @Test
  void cover_anyRange_opensExactlyItsTicks() {
    for (int from = 0; from < 12; from++) {
      for (int until = from; until < 20; until++) {
        ReleasedPayloadKeys keys = ReleasedPayloadKeys.of(from, until, cipher.cover(from, until));
        for (int tick = 0; tick < 21; tick++) {
          assertThat(keys.open(tick, NONCE, cipher.seal(tick, NONCE, new byte[1])).isPresent())
              .isEqualTo(from <= tick && tick < until);
        }
      }
    }
  }

  @Test
  void open_coverPassedOffAsTheNextRange_opensNothing() {
    ReleasedPayloadKeys keys = ReleasedPayloadKeys.of(4, 8, cipher.cover(0, 4));
    assertThat(keys.open(4, NONCE, cipher.seal(4, NONCE, new byte[1]))).isEmpty();
  }

  @Test
  void open_changedCiphertext_isEmpty() {
    ReleasedPayloadKeys keys = ReleasedPayloadKeys.of(3, 4, cipher.cover(3, 4));
    Bytes sealed = cipher.seal(3, NONCE, new byte[] {1, 2, 3});
    assertThat(keys.open(3, NONCE, sealed)).contains(new byte[] {1, 2, 3});
    assertThat(keys.open(3, NONCE, sealed.prefix(15))).isEmpty();
    assertThat(Fixtures.mutations(sealed)).allMatch(bad -> keys.open(3, NONCE, bad).isEmpty());
  }
}
