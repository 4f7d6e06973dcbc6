package io.zeph.crypto.internal.auth;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Vector;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class BoxTest {
  @Test
  void seal_vectors_matchAndOpenOnlyUnchanged() throws IOException {
    for (Vector v : Vector.of("box")) {
      Box box = new Box(v.secret("secret"));
      assertThat(box.seal(v.array("plaintext"))).isEqualTo(v.bytes("box"));
      assertThat(box.open(v.bytes("box"))).contains(v.array("plaintext"));
      assertThat(box.open(v.bytes("box").prefix(11))).isEmpty();
      assertThat(Fixtures.mutations(v.bytes("box"))).allMatch(bad -> box.open(bad).isEmpty());
    }
  }
}
