package io.zeph.crypto.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.OnEachEngine;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Engine;
import java.security.SecureRandom;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StreamKeysTest {
  private static final long SKIP = 96;

  private final SecureRandom random = Fixtures.seeded(12);
  private final Secret master = Secret.random(32, random);
  private final StreamAuth auth = StreamAuth.create(master, "s", 3);
  private final StreamKeys keys = new StreamKeys(master, "s", 3);

  @OnEachEngine
  void addToken_windowsInAnyOrderOverManyColumnSets_equalsTheCiphers(Engine engine) {
    StreamKeys compact = new StreamKeys(engine, master, "s", 3);
    long tick = 1L << 31;
    for (int step = 0; step < 1500; step++) {
      // More sets than are kept, and each for a while.
      List<ColumnSpec> columns = columns(random.nextInt(10) == 0 ? random.nextInt(19) : step / 100);
      tick += random.nextInt(8) == 0 ? random.nextInt(2000) - 1000 : 0;
      Node open = border(tick);
      tick += random.nextBoolean() ? 1 : 1 + random.nextLong(SKIP - tick % SKIP);
      assertSameToken(compact, columns, open, border(tick));
    }
  }

  @OnEachEngine
  void addToken_acrossTheWholeTree_equalsTheCiphers(Engine engine) {
    StreamKeys compact = new StreamKeys(engine, master, "s", 3);
    assertSameToken(compact, columns(2), border(0), border((1L << Node.TICK_BITS) - 1));
    assertSameToken(compact, columns(2), border(0), border(1));
  }

  @Test
  void addToken_innerNodeWrongOrderOrWrongWidth_throws() {
    ColumnSet one = new ColumnSet(columns(1), SKIP);
    Node inner = new Node(5, true, Nonce.random(random));
    assertThatThrownBy(() -> keys.addToken(one, border(4), inner, new long[1]))
        .hasMessageContaining("inner");
    assertThatThrownBy(() -> keys.addToken(one, inner, border(6), new long[1]))
        .hasMessageContaining("inner");
    assertThatThrownBy(() -> keys.addToken(one, border(4), border(4), new long[1]))
        .hasMessageContaining("after");
    assertThatThrownBy(() -> keys.addToken(one, border(4), border(5), new long[2]))
        .hasMessageContaining("expected 1");
  }

  @Test
  void verifySealAndLink_onlyWhatTheDeviceMade_holds() {
    Node node = border(9);
    Bytes seal = auth.seal(1, node, 2);
    Bytes link = auth.link(1, 2, node);
    assertThat(keys.verifySeal(1, node, 2, seal)).isTrue();
    assertThat(keys.verifyLink(1, 2, node, link)).isTrue();
    assertThat(keys.verifySeal(1, node, 2, link)).isFalse();
    assertThat(keys.verifyLink(1, 2, node, seal)).isFalse();
    assertThat(keys.verifySeal(1, node, 3, seal)).isFalse();
    assertThat(new StreamKeys(master, "s", 4).verifySeal(1, node, 2, seal)).isFalse();
  }

  @Test
  void verifyCounts_onlyTheDevicesCounts_hold() {
    Node first = border(1);
    Node last = border(2);
    long[] counts = random.longs(3).toArray();
    Bytes mac = new CountMac(auth, 3).of(first, last, counts);
    assertThat(keys.verifyCounts(3, first, last, counts, new long[3], mac)).isTrue();
    assertThat(keys.verifyCounts(3, first, border(2), counts, new long[3], mac)).isFalse();
    assertThat(keys.verifyCounts(3, first, last, counts, new long[] {0, 1, 0}, mac)).isFalse();
    assertThat(keys.verifyCounts(4, first, last, counts, new long[3], mac)).isFalse();
    assertThat(keys.verifyCounts(3, first, last, counts, new long[3], mac)).isTrue();
  }

  private void assertSameToken(
      StreamKeys compact, List<ColumnSpec> columns, Node open, Node close) {
    try (StreamCipher cipher = StreamCipher.create(master, "s", columns, SKIP)) {
      long[] expected = new Random(open.tick()).longs(cipher.width()).toArray();
      long[] actual = expected.clone();
      cipher.addToken(open, close, expected);
      compact.addToken(new ColumnSet(columns, SKIP), open, close, actual);
      assertThat(actual).isEqualTo(expected);
    }
  }

  private static List<ColumnSpec> columns(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new ColumnSpec(Bytes.utf8("c" + i), 1 + 3 * i))
        .toList();
  }

  private Node border(long tick) {
    return new Node(tick, false, Nonce.random(random));
  }
}
