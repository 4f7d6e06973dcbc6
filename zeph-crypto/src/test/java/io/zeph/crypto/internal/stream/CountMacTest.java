package io.zeph.crypto.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.Vector;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CountMacTest {
  private static final StreamAuth AUTH = StreamAuth.create(Secret.of(new byte[32]), "meter", 0);

  @Test
  void of_vectors_match() throws IOException {
    assertThat(Vector.of("count-mac")).hasSize(2);
    for (Vector v : Vector.of("count-mac")) {
      StreamAuth auth =
          StreamAuth.create(v.secret("master"), v.text("stream"), (int) v.number("epoch"));
      Node tail = new Node(v.number("tail_tick"), false, v.nonce("tail_nonce"));
      Node head = new Node(v.number("head_tick"), v.number("inner") == 1, v.nonce("head_nonce"));
      assertThat(new CountMac(auth, 3).of(tail, head, v.words("counts"))).isEqualTo(v.bytes("mac"));
    }
  }

  @Test
  void verify_acceptsOnlyTheSumOfTheChainAsIntegers() {
    CountMac mac = new CountMac(AUTH, 2);
    Bytes sum =
        MacField.bytes(
            number(mac.of(node(0), node(1), new long[] {-1, 5}))
                .add(number(mac.of(node(1), node(2), new long[] {3, 6}))));
    long[] low = {2, 11};
    long[] high = {1, 0};

    assertThat(mac.verify(node(0), node(2), low, high, sum)).isTrue();
    assertThat(mac.verify(node(0), node(3), low, high, sum)).isFalse();
    assertThat(mac.verify(node(0), node(2), new long[] {2, 12}, high, sum)).isFalse();
    assertThat(mac.verify(node(0), node(2), low, new long[2], sum)).isFalse();
    assertThat(mac.verify(node(0), node(2), new long[] {2}, new long[] {1}, sum)).isFalse();
    assertThat(mac.verify(node(0), node(2), low, new long[0], sum)).isFalse();
    assertThat(
            mac.verify(node(0), node(2), new long[] {2, 10}, new long[] {1, Long.MIN_VALUE}, sum))
        .as("11 plus the modulus")
        .isFalse();
  }

  @Test
  void addWeighted_agreesWithBigIntegers() {
    Random random = new Random(1);
    Backend.Blocks aes = Engine.current().backend().blocks();
    long[] edges = {0, 1, -1, Long.MIN_VALUE, Long.MAX_VALUE};
    for (int exponent = 0; exponent < 254; exponent++) {
      byte[] key = new byte[16];
      random.nextBytes(key);
      long[] elements =
          random
              .longs(1 + random.nextInt(300))
              .map(c -> c % 3 == 0 ? edges[Math.floorMod(c, 5)] : c)
              .toArray();
      long[] z = new long[2 * elements.length];
      aes.addKeystream(key, new byte[Nonce.LENGTH], 1, z, 0, z.length);
      BigInteger expected = BigInteger.ZERO;
      for (int i = 0; i < elements.length; i++) {
        expected =
            expected.add(
                MacField.number(z[2 * i], z[2 * i + 1]).multiply(MacField.number(elements[i], 0)));
      }
      long[] sum = new long[2];

      new Multipliers(aes, key, elements.length).addWeighted(elements, 0, exponent, sum);

      assertThat(MacField.bytes(sum)).isEqualTo(MacField.bytes(expected.shiftLeft(exponent)));
    }
    assertThat(MacField.bytes(new long[] {-1, Long.MAX_VALUE}))
        .isEqualTo(MacField.bytes(BigInteger.ZERO));
  }

  private static Node node(int tick) {
    return new Node(tick, false, new Nonce(7, tick));
  }

  private static BigInteger number(Bytes mac) {
    return new BigInteger(1, mac.toArray());
  }
}
