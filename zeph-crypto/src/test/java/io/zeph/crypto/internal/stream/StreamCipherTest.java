package io.zeph.crypto.internal.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Fixtures;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.OnEachEngine;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.Vector;
import io.zeph.crypto.internal.engine.Engine;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class StreamCipherTest {
  private static final long SKIP_TICKS = 48;
  private static final List<ColumnSpec> COLUMNS =
      List.of(new ColumnSpec(Bytes.utf8("a"), 3), new ColumnSpec(Bytes.utf8("b"), 3));

  private final SecureRandom random = Fixtures.seeded(3);
  private final Secret master = Secret.random(32, random);

  @OnEachEngine
  void encrypt_vectors_match(Engine engine) throws IOException {
    for (Vector v : Vector.of("record")) {
      List<ColumnSpec> columns = new ArrayList<>();
      for (int width : v.numbers("widths")) {
        columns.add(
            new ColumnSpec(Bytes.fromHex(v.list("definitions").get(columns.size())), width));
      }
      Node tail = new Node(v.number("tick"), false, v.nonce("tail_nonce"));
      Node head = new Node(tail.tick() + 1, false, v.nonce("head_nonce"));
      long[] values = v.words("plaintext");
      try (StreamCipher cipher =
          StreamCipher.create(
              engine, v.secret("master"), v.text("stream"), columns, v.number("skip_ticks"))) {
        cipher.encrypt(tail, head, values);
        assertThat(values).isEqualTo(v.words("ciphertext"));
        cipher.addToken(tail, head, values);
        assertThat(values).isEqualTo(v.words("plaintext"));
      }
    }
  }

  @OnEachEngine
  void addToken_chainWithInnerNodesAndGaps_opensItsSum(Engine engine) {
    List<Node> chain =
        List.of(border(40), inner(40), inner(40), border(41), border(47), border(48));
    long[] plain = new long[6];
    long[] sum = new long[6];
    StreamCipher producer = cipher(engine, "s");
    for (int i = 1; i < chain.size(); i++) {
      long[] values = random.longs(6).toArray();
      Arrays.setAll(plain, j -> plain[j] + values[j]);
      producer.encrypt(chain.get(i - 1), chain.get(i), values);
      Arrays.setAll(sum, j -> sum[j] + values[j]);
    }
    cipher(Engine.pureJava(), "s").addToken(chain.get(0), chain.get(5), sum);
    assertThat(sum).isEqualTo(plain);
  }

  @OnEachEngine
  void addToken_acrossASkipBorder_needsBothSegments(Engine engine) {
    Node before = border(47);
    Node skip = border(48);
    Node after = border(49);
    StreamCipher cipher = cipher(engine, "s");
    long[] sum = new long[6];
    cipher.encrypt(before, skip, sum);
    cipher.encrypt(skip, after, sum);
    long[] whole = sum.clone();
    cipher.addToken(before, after, whole);
    assertThat(whole).doesNotContain(0);
    cipher.addToken(before, skip, sum);
    cipher.addToken(skip, after, sum);
    assertThat(sum).containsOnly(0);
  }

  @OnEachEngine
  void encrypt_equalPlaintexts_giveUnrelatedCiphertexts(Engine engine) {
    Nonce shared = Nonce.random(random);
    List<Long> words = new ArrayList<>();
    for (String stream : List.of("s", "t")) {
      StreamCipher cipher = cipher(engine, stream);
      for (int tick = 0; tick < 100; tick++) {
        // The second head is what a restored backup would send for the same tick.
        for (Nonce head : List.of(shared, Nonce.random(random))) {
          long[] values = new long[6];
          cipher.encrypt(new Node(tick, false, shared), new Node(tick + 1, false, head), values);
          Arrays.stream(values).forEach(words::add);
        }
      }
    }
    assertThat(words).hasSize(2400).doesNotHaveDuplicates();
    // 1,200 ± 6 standard deviations: a sound cipher fails for under one seed in a million.
    for (int bit = 0; bit < Long.SIZE; bit++) {
      long mask = 1L << bit;
      assertThat(words.stream().filter(word -> (word & mask) != 0).count()).isBetween(1053L, 1347L);
    }
  }

  @Test
  void encrypt_otherColumnsChange_keepsAColumnsPads() {
    Node tail = border(1);
    Node head = border(2);
    long[] both = new long[6];
    long[] alone = new long[3];
    cipher(Engine.pureJava(), "s").encrypt(tail, head, both);
    StreamCipher.create(Engine.pureJava(), master, "s", COLUMNS.subList(1, 2), SKIP_TICKS)
        .encrypt(tail, head, alone);
    assertThat(both).endsWith(alone);
  }

  @Test
  void encrypt_headNotAfterTail_throws() {
    StreamCipher cipher = cipher(Engine.pureJava(), "s");
    Node cut = inner(5);
    for (Node head : List.of(cut, border(5), border(4))) {
      assertThatThrownBy(() -> cipher.encrypt(cut, head, new long[6]))
          .hasMessageContaining("after its tail");
    }
  }

  @Test
  void addToken_innerNodeOrEmptyWindow_throws() {
    StreamCipher cipher = cipher(Engine.pureJava(), "s");
    assertThatThrownBy(() -> cipher.addToken(border(4), inner(5), new long[6]))
        .hasMessageContaining("inner");
    assertThatThrownBy(() -> cipher.addToken(border(5), border(5), new long[6]))
        .hasMessageContaining("close after it opens");
  }

  @Test
  void create_repeatedDefinition_throws() {
    List<ColumnSpec> twice = List.of(COLUMNS.get(0), COLUMNS.get(0));
    assertThatThrownBy(() -> StreamCipher.create(Engine.pureJava(), master, "s", twice, 1))
        .hasMessageContaining("share pads");
  }

  @OnEachEngine
  void encrypt_afterClosingTwice_throws(Engine engine) {
    StreamCipher cipher = cipher(engine, "s");
    cipher.close();
    cipher.close();
    assertThatThrownBy(() -> cipher.encrypt(border(1), border(2), new long[6]))
        .isInstanceOf(IllegalStateException.class);
  }

  private StreamCipher cipher(Engine engine, String stream) {
    return StreamCipher.create(engine, master, stream, COLUMNS, SKIP_TICKS);
  }

  private Node border(long tick) {
    return new Node(tick, false, Nonce.random(random));
  }

  private Node inner(long tick) {
    return new Node(tick, true, Nonce.random(random));
  }
}
