package io.zeph.crypto.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.Vector;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class StreamAuthTest {
  private final Secret master = Secret.random(32, Fixtures.seeded(4));
  private final StreamAuth auth = StreamAuth.create(master, "s", 0);
  private final Node node = new Node(9, false, new Nonce(5, 6));

  @Test
  void tagsAndKeys_vectors_match() throws IOException {
    for (Vector v : Vector.of("stream-auth")) {
      StreamAuth known =
          StreamAuth.create(v.secret("master"), v.text("stream"), (int) v.number("epoch"));
      Node border = new Node(v.number("tick"), false, v.nonce("nonce"));
      long chain = v.number("chain");
      assertThat(known.seal(chain, border, v.number("live"))).isEqualTo(v.bytes("seal"));
      assertThat(known.link(chain, v.number("new_prefix"), border)).isEqualTo(v.bytes("link"));
      assertThat(known.ingestKey()).isEqualTo(v.secret("ingest_key"));
      assertThat(known.derive(v.text("label"))).isEqualTo(v.secret("derived"));
    }
  }

  @Test
  void verifySeal_anyFieldChanged_isFalse() {
    Bytes seal = auth.seal(1, node, 3);
    assertThat(auth.verifySeal(1, node, 3, seal)).isTrue();
    assertThat(auth.verifySeal(2, node, 3, seal)).isFalse();
    assertThat(auth.verifySeal(1, node, 4, seal)).isFalse();
    assertThat(auth.verifySeal(1, new Node(8, false, node.nonce()), 3, seal)).isFalse();
    assertThat(auth.verifySeal(1, new Node(9, true, node.nonce()), 3, seal)).isFalse();
    assertThat(auth.verifySeal(1, new Node(9, false, new Nonce(5, 7)), 3, seal)).isFalse();
    assertThat(StreamAuth.create(master, "t", 0).verifySeal(1, node, 3, seal)).isFalse();
    assertThat(StreamAuth.create(master, "s", 1).verifySeal(1, node, 3, seal)).isFalse();
  }

  @Test
  void verifyLink_sealOrOtherPrefix_isFalse() {
    assertThat(auth.verifyLink(1, 3, node, auth.link(1, 3, node))).isTrue();
    assertThat(auth.verifyLink(1, 4, node, auth.link(1, 3, node))).isFalse();
    assertThat(auth.verifyLink(1, 3, node, auth.seal(1, node, 3))).isFalse();
  }
}
