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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
  void verifySeal_ofTheLastBorder_vouchesForNoOther() {
    Node node = border(9);
    Bytes seal = auth.seal(1, node, 2);
    List<BooleanSupplier> forgeries = new ArrayList<>();
    forgeries.add(() -> keys.verifySeal(2, node, 2, seal));
    forgeries.add(() -> keys.verifySeal(1, node, 3, seal));
    forgeries.add(() -> keys.verifySeal(1, node, 2, seal.prefix(15)));
    forgeries.add(() -> keys.verifySeal(1, node, 2, Bytes.of(Arrays.copyOf(seal.toArray(), 17))));
    for (Node other : neighboursOf(node)) {
      forgeries.add(() -> keys.verifySeal(1, other, 2, seal));
    }
    for (int at : List.of(0, 15)) {
      byte[] changed = seal.toArray();
      changed[at] ^= 1;
      forgeries.add(() -> keys.verifySeal(1, node, 2, Bytes.of(changed)));
    }

    for (BooleanSupplier forgery : forgeries) {
      assertThat(keys.verifySeal(1, node, 2, seal)).isTrue();
      assertThat(forgery.getAsBoolean()).isFalse();
      assertThat(forgery.getAsBoolean()).as("the second time").isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 9})
  void verifyCounts_padOfTheLastWindowsEnd_servesNoOtherNode(int size) {
    List<Node> borders = List.of(border(1), border(2), border(3));
    long[] counts = random.longs(size).toArray();
    long[] high = new long[size];
    Bytes first = new CountMac(auth, size).of(borders.get(0), borders.get(1), counts);
    Bytes second = new CountMac(auth, size).of(borders.get(1), borders.get(2), counts);

    for (Node other : neighboursOf(borders.get(1))) {
      assertThat(keys.verifyCounts(size, borders.get(0), borders.get(1), counts, high, first))
          .isTrue();
      assertThat(keys.verifyCounts(size, other, borders.get(2), counts, high, second)).isFalse();
    }
    assertThat(keys.verifyCounts(size, borders.get(0), borders.get(1), counts, high, first))
        .isTrue();
    assertThat(keys.verifyCounts(size, borders.get(1), borders.get(2), counts, high, second))
        .isTrue();
  }

  /** Each differs from the node in one part. */
  private static List<Node> neighboursOf(Node node) {
    Nonce nonce = node.nonce();
    return List.of(
        new Node(node.tick() + 1, false, nonce),
        new Node(node.tick(), true, nonce),
        new Node(node.tick(), false, new Nonce(nonce.prefix() ^ 1, nonce.counter())),
        new Node(node.tick(), false, new Nonce(nonce.prefix(), nonce.counter() ^ 1)));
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
