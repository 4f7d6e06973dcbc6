package io.zeph.crypto.internal.auth;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.OnEachEngine;
import io.zeph.crypto.internal.Vector;
import io.zeph.crypto.internal.engine.Engine;
import java.io.IOException;
import java.util.Arrays;

class MacKeyTest {
  @OnEachEngine
  void tags_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("mac-key")) {
      MacKey key = MacKey.of(engine, v.secret("key"));
      byte[] data = v.array("data");
      byte[] longer = Arrays.copyOf(data, data.length + 9);
      assertThat(key.hmac(longer, data.length)).isEqualTo(v.array("hmac"));
      assertThat(key.gmac(v.nonce("nonce"), longer, data.length)).isEqualTo(v.array("gmac"));
      assertThat(key.verifyHmac(data, data.length, v.array("hmac"))).isTrue();
      assertThat(key.verifyGmac(v.nonce("nonce"), data, data.length, v.array("gmac"))).isTrue();
    }
  }

  @OnEachEngine
  void verify_changedDataNonceOrTag_isFalse(Engine engine) throws IOException {
    Vector v = Vector.of("mac-key").get(0);
    MacKey key = MacKey.of(engine, v.secret("key"));
    Nonce nonce = v.nonce("nonce");
    byte[] data = v.array("data");
    for (Bytes changed : Fixtures.mutations(v.bytes("data"))) {
      assertThat(key.verifyHmac(changed.toArray(), data.length, v.array("hmac"))).isFalse();
      assertThat(key.verifyGmac(nonce, changed.toArray(), data.length, v.array("gmac"))).isFalse();
    }
    assertThat(key.verifyGmac(new Nonce(1, 1), data, data.length, v.array("gmac"))).isFalse();
    assertThat(key.verifyGmac(nonce, data, data.length, new byte[0])).isFalse();
    assertThat(key.verifyHmac(data, data.length, v.bytes("hmac").prefix(15).toArray())).isFalse();
  }
}
