package io.zeph.crypto.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.OnEachEngine;
import io.zeph.crypto.internal.Vector;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class BackendVectorsTest {
  @Test
  void aes_vectors_match() throws IOException {
    for (Vector v : Vector.of("aes")) {
      assertThat(new Aes().derive(v.array("key"), v.array("blocks"))).isEqualTo(v.array("output"));
    }
  }

  @Test
  void keystream_vectors_match() throws IOException {
    for (Vector v : Vector.of("keystream")) {
      long[] words = new long[v.words("words").length];
      new Aes().addKeystream(v.array("key"), v.array("nonce"), 1, words, 0, words.length);
      assertThat(words).isEqualTo(v.words("words"));
    }
  }

  @OnEachEngine
  void gmac_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("gmac")) {
      byte[] data = v.array("data");
      byte[] tag = engine.backend().gmac(v.array("key")).tag(v.nonce("nonce"), data, data.length);
      assertThat(Arrays.equals(tag, v.array("tag"))).as("%s", v).isEqualTo(v.isValid());
    }
  }

  @OnEachEngine
  void agree_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("x25519")) {
      assertThat(engine.backend().agree(v.array("private"), v.array("public")))
          .as("%s", v)
          .isEqualTo(v.array("shared"));
    }
  }

  @OnEachEngine
  void pads_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("pads")) {
      PadId head = padId(v.list("head"));
      if (!v.isValid()) {
        assertThatThrownBy(() -> new Node(head.leaf(), false, head.nonce()))
            .isInstanceOf(IllegalArgumentException.class);
        continue;
      }
      try (Backend.Pads pads = engine.backend().pads(v.array("roots"), v.numbers("widths"))) {
        long[] words = new long[v.words("words").length];
        pads.apply(padId(v.list("tail")), head, false, words);
        assertThat(words).as("%s", v).isEqualTo(v.words("words"));
      }
    }
  }

  private static PadId padId(List<String> parts) {
    return new PadId(
        Long.parseLong(parts.get(0)),
        KeyPurpose.valueOf(parts.get(1).toUpperCase(Locale.ROOT)),
        Vector.parseNonce(parts.get(2)));
  }
}
