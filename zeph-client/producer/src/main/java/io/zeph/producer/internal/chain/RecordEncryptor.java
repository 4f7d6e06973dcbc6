package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.auth.Box;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.CountMac;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.crypto.internal.stream.StreamMacs;
import io.zeph.shared.internal.message.CountLayout;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.schema.Schema;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds a chain's keys and its tip, where the last record ends, and makes the record from the tip
 * to a new node.
 */
final class RecordEncryptor implements AutoCloseable {
  private final StreamCipher cipher;
  private final @Nullable StreamMacs macs;
  private final @Nullable CountMac countMac;
  private final CountLayout countLayout;
  private final long[] counts;
  private final StreamAuth auth;
  private final RecordWriter writer;
  private final SecureRandom random;
  private final long keyId;
  private @Nullable Box openTickBox;
  private long prefix;
  private int counter;
  private long chain;
  private Mark tip;

  /** Begins a chain at a border. */
  RecordEncryptor(Schema schema, Credentials credentials, SecureRandom random, long tick) {
    List<ColumnSpec> columns =
        schema.columns().stream()
            .map(column -> new ColumnSpec(column.definition(), column.width()))
            .toList();
    this.cipher =
        StreamCipher.create(
            credentials.master(), credentials.stream(), columns, schema.skipTicks());
    this.macs =
        schema.integrity()
            ? new StreamMacs(
                credentials.master(), credentials.stream(), columns, schema.skipTicks())
            : null;
    this.auth = StreamAuth.create(credentials.master(), credentials.stream(), credentials.epoch());
    this.countLayout = CountLayout.of(schema);
    this.counts = new long[countLayout.size()];
    this.countMac = credentials.provesCounts() ? new CountMac(auth, counts.length) : null;
    this.writer =
        new RecordWriter(credentials.stream(), credentials.epoch(), MacKey.of(auth.ingestKey()));
    this.keyId = ChainState.keyIdOf(auth);
    this.random = random;
    this.tip = firstMark(tick);
  }

  void begin(long tick) {
    tip = firstMark(tick);
  }

  /** Draws a new nonce prefix, so a restored state reuses no pad. The next record links the two. */
  void resume(ChainState state) {
    drawPrefix();
    chain = state.chain();
    tip = mark(state.tip(), state.live());
  }

  long keyId() {
    return keyId;
  }

  /** Encrypts what stays on the device. */
  Box openTickBox() {
    if (openTickBox == null) {
      openTickBox = new Box(auth.derive("zeph/v1/open-tick"));
    }
    return openTickBox;
  }

  long chain() {
    return chain;
  }

  Mark tip() {
    return tip;
  }

  Nonce freshNonce() {
    if (counter == Integer.MAX_VALUE) {
      drawPrefix();
    }
    return new Nonce(prefix, counter++);
  }

  /** Encrypts the values in place, and moves the tip to a head with a {@link #freshNonce}. */
  byte[] extend(Node head, boolean tookPart, long[] values, List<Bytes> payloads) {
    Mark tail = tip;
    cipher.encrypt(tail.node(), head, values);
    long headPrefix = head.nonce().prefix();
    Bytes link =
        headPrefix == tail.node().nonce().prefix()
            ? null
            : auth.link(chain, headPrefix, tail.node());
    tip = mark(head, tail.live() + (tookPart ? 1 : 0));
    List<Bytes> tags =
        new ArrayList<>(macs == null ? List.of() : macs.of(tail.node(), head, values));
    if (countMac != null) {
      countLayout.pick(values, counts);
      tags.add(countMac.of(tail.node(), head, counts));
    }
    return writer.write(chain, tail, tip, link, values, payloads, tags);
  }

  @Override
  public void close() {
    cipher.close();
    if (macs != null) {
      macs.close();
    }
    if (countMac != null) {
      countMac.close();
    }
  }

  private Mark firstMark(long tick) {
    chain = random.nextLong();
    drawPrefix();
    return mark(new Node(tick, false, new Nonce(prefix, 0)), 0);
  }

  private void drawPrefix() {
    prefix = random.nextLong();
    // Readers of history know a chain's first node by the counter 0.
    counter = 1;
  }

  private Mark mark(Node node, long live) {
    return new Mark(node, live, node.inner() ? Bytes.EMPTY : auth.seal(chain, node, live));
  }
}
