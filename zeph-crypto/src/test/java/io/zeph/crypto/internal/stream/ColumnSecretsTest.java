package io.zeph.crypto.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.Vector;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ColumnSecretsTest {
  @Test
  void macs_vectors_match() throws IOException {
    for (Vector v : Vector.of("homomorphic-mac")) {
      ColumnSpec column = new ColumnSpec(v.bytes("definition"), 2);
      try (StreamMacs macs =
          new StreamMacs(
              v.secret("master"), v.text("stream"), List.of(column), v.number("skip_ticks"))) {
        Node tail = new Node(v.number("tail_tick"), false, v.nonce("tail_nonce"));
        Node head = new Node(v.number("head_tick"), v.number("inner") == 1, v.nonce("head_nonce"));
        assertThat(macs.of(tail, head, v.words("ciphertext"))).containsExactly(v.bytes("mac"));
      }
    }
  }

  @Test
  void macs_alongAChain_areThoseOfEachRecordAlone() {
    Secret master = Secret.of(new byte[32]);
    List<ColumnSpec> columns =
        List.of(new ColumnSpec(Bytes.utf8("a"), 2), new ColumnSpec(Bytes.utf8("b"), 1));
    long[] values = {1, -2, 3};
    try (StreamMacs chained = new StreamMacs(master, "s", columns, 4)) {
      Node tail = new Node(2, false, new Nonce(7, 0));
      for (int step = 1; step < 12; step++) {
        boolean inner = step % 3 == 0;
        Node head = new Node(tail.tick() + (inner ? 0 : 1), inner, new Nonce(7, step));
        try (StreamMacs alone = new StreamMacs(master, "s", columns, 4)) {
          assertThat(chained.of(tail, head, values)).isEqualTo(alone.of(tail, head, values));
        }
        tail = head;
      }
    }
  }

  @Test
  void envelope_vectors_match() throws IOException {
    for (Vector v : Vector.of("envelope")) {
      ColumnSecrets secrets =
          new ColumnSecrets(
              v.secret("master"),
              v.text("stream"),
              new ColumnSpec(v.bytes("definition"), 2),
              v.number("skip_ticks"));
      assertThat(secrets.envelope(v.number("resolution"), v.number("tick")))
          .isEqualTo(v.bytes("envelope"));
    }
  }
}
