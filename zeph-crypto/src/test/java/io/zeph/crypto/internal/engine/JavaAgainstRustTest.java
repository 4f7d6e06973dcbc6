package io.zeph.crypto.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Long-lived objects get seeded calls in a jumpy order, which exercises both sides' caches. */
@DisabledIfSystemProperty(named = "native.skip", matches = "true")
class JavaAgainstRustTest {
  private final Backend java = new JavaBackend();
  private final Backend rust = NativeBackend.load();
  private final Random random = new Random(20);

  @Test
  void pads_seededWalks_agree() {
    for (int stream = 0; stream < 20; stream++) {
      int[] widths = random.ints(random.nextInt(20), 1, 80).toArray();
      byte[] roots = Fixtures.bytes(random, 16 * widths.length);
      try (Backend.Pads expected = java.pads(roots, widths);
          Backend.Pads actual = rust.pads(roots, widths)) {
        PadId tail = padNear(0);
        for (int step = 0; step < 30; step++) {
          PadId head = padNear(tail.leaf());
          boolean subtract = random.nextBoolean();
          long[] inJava = random.longs(Arrays.stream(widths).sum()).toArray();
          long[] inRust = inJava.clone();
          expected.apply(tail, head, subtract, inJava);
          actual.apply(tail, head, subtract, inRust);
          assertThat(inRust).isEqualTo(inJava);
          tail = random.nextInt(4) == 0 ? padNear(head.leaf()) : head;
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 63, 64, 65, 300})
  void masks_seededRounds_agree(int controllers) {
    byte[] keys = Fixtures.bytes(random, 16 * controllers);
    int self = random.nextInt(controllers);
    try (Backend.Masks expected = java.masks(keys, self);
        Backend.Masks actual = rust.masks(keys, self)) {
      for (int step = 0; step < 150; step++) {
        int bits = random.nextInt(random.nextBoolean() ? 4 : 17);
        long round = random.nextInt(8) == 0 ? random.nextLong() >>> 1 : random.nextInt(700);
        long window = random.nextLong();
        byte[] hash = Fixtures.bytes(random, 32);
        BitSet present = BitSet.valueOf(Fixtures.bytes(random, 40)).get(0, controllers);
        long[] inJava = random.longs(random.nextInt(step % 10 == 0 ? 1000 : 9)).toArray();
        long[] inRust = inJava.clone();
        expected.add(round, window, bits, hash, present.toLongArray(), inJava);
        actual.add(round, window, bits, hash, present.toLongArray(), inRust);
        assertThat(inRust).isEqualTo(inJava);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 101})
  void agree_seededKeys_agree(int count) {
    byte[] key = Fixtures.bytes(random, 32);
    byte[] peers = Fixtures.bytes(random, 32 * count);
    // A weak key must not spoil the others in its batch.
    Arrays.fill(peers, 32 * (count / 3), 32 * (count / 3 + count % 2), (byte) 0);
    assertThat(rust.agree(key, peers)).isEqualTo(java.agree(key, peers));
  }

  @Test
  void gmac_seededMessages_agree() {
    byte[] key = Fixtures.bytes(random, 16);
    byte[] data = Fixtures.bytes(random, 20_000);
    Backend.Gmac expected = java.gmac(key);
    Backend.Gmac actual = rust.gmac(key);
    for (int step = 0; step < 400; step++) {
      int length = step < 300 ? step : random.nextInt(data.length);
      Nonce nonce = new Nonce(random.nextLong(), step);
      assertThat(actual.tag(nonce, data, length)).isEqualTo(expected.tag(nonce, data, length));
    }
  }

  @Test
  void blocks_seededKeys_agree() {
    for (int height = 0; height <= Node.TICK_BITS; height++) {
      byte[] inJava = Fixtures.bytes(random, 16 * (Node.TICK_BITS + 1));
      byte[] inRust = inJava.clone();
      long leaf = random.nextLong() >>> 16;
      java.blocks().descend(inJava, height, leaf);
      rust.blocks().descend(inRust, height, leaf);
      assertThat(inRust).isEqualTo(inJava);

      byte[] key = Fixtures.bytes(random, 16);
      byte[] label = Fixtures.bytes(random, 16 * (1 + height % 3));
      assertThat(rust.blocks().derive(key, label)).isEqualTo(java.blocks().derive(key, label));

      byte[] nonce = Fixtures.bytes(random, Nonce.LENGTH);
      long[] expected = random.longs(height + 2).toArray();
      long[] actual = expected.clone();
      java.blocks().addKeystream(key, nonce, -1, expected, 1, height);
      rust.blocks().addKeystream(key, nonce, -1, actual, 1, height);
      assertThat(actual).isEqualTo(expected);
    }
  }

  private PadId padNear(long leaf) {
    long jump = random.nextBoolean() ? 1 : random.nextLong() >> random.nextInt(Long.SIZE);
    List<KeyPurpose> purposes = List.of(KeyPurpose.OPEN, KeyPurpose.CLOSE, KeyPurpose.INNER);
    return new PadId(
        Math.floorMod(leaf + jump, 1L << Node.TICK_BITS),
        purposes.get(random.nextInt(purposes.size())),
        new Nonce(random.nextLong(), random.nextInt() >>> 1));
  }
}
