package io.zeph.benchmarks.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.stream.ColumnSecrets;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.crypto.internal.stream.StreamMacs;
import io.zeph.reader.internal.Opener;
import io.zeph.server.internal.index.Effort;
import io.zeph.server.internal.index.Index;
import io.zeph.server.internal.shard.RecordLog;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.Piece;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.Words;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** One stream of counts and sums in the transformer's own index, in plaintext or encrypted. */
final class Tree implements AutoCloseable {
  enum Mode {
    PLAIN,
    ENCRYPTED,
    VERIFIED
  }

  /** A border of every level that these trees have, and of their skip periods. */
  private static final long FIRST_TICK = 45L << 25;

  private static final String STREAM = "stream";
  private static final byte[] NO_TAG = new byte[Format.TAG_LENGTH];

  private final Mode mode;
  private final Schema schema;
  private final RocksStore records = new RocksStore();
  private final RocksStore state = new RocksStore();
  private final RecordLog log = new RecordLog(records);
  private final Annotation annotation;
  private final Index index;
  private final StreamCipher cipher;
  private final StreamMacs macs;
  private final GrantKeys keys;
  private Mark tip = mark(0);
  private int ticks;

  /** The skip period divides 45 · 2^25. */
  Tree(Mode mode, long skipTicks) throws IOException {
    this.mode = mode;
    schema =
        SchemaParser.parse(
            "schema",
            "{name: S, tick: 1s, skipBorders: %ds, streamAttributes: [{name: x, type: integer, min: 0, max: 100000000}]}"
                .formatted(skipTicks));
    Column column = schema.columns().get(0);
    ColumnSpec spec = new ColumnSpec(column.definition(), column.width());
    Secret master = Secret.random(32, new SecureRandom());
    cipher = StreamCipher.create(master, STREAM, List.of(spec), skipTicks);
    macs = new StreamMacs(master, STREAM, List.of(spec), skipTicks);
    keys = ownersKeys(column, new ColumnSecrets(master, STREAM, spec, skipTicks));
    Annotation.Epoch epoch =
        new Annotation.Epoch(
            0,
            0,
            List.of(new Annotation.Slot(column.id(), column.width())),
            List.of(),
            false,
            Bytes.EMPTY);
    annotation =
        new Annotation(
            "zeph",
            STREAM,
            1,
            Bytes.EMPTY,
            "S",
            1000,
            skipTicks,
            Map.of(),
            Policy.ALL_PRIVATE,
            0,
            List.of(epoch));
    index = new Index(log, records, state, stream -> Optional.of(annotation));
  }

  /** Encodes, encrypts, stores and indexes more ticks. Tick i has the value i. */
  void add(int count) {
    for (int i = 0; i < count; i++) {
      long[] values = {1, ticks};
      Mark tail = tip;
      tip = mark(++ticks);
      if (mode != Mode.PLAIN) {
        cipher.encrypt(tail.node(), tip.node(), values);
      }
      List<Bytes> tags =
          mode == Mode.VERIFIED ? macs.of(tail.node(), tip.node(), values) : List.of();
      CipherRecord record =
          new CipherRecord(STREAM, 0, 0, tail, tip, null, Words.wrap(values), List.of(), tags);
      if (index.admits(record)
          && log.add(record, CipherRecord.FORMAT.encodeTagged(record, (bytes, length) -> NO_TAG))) {
        index.add(record, annotation);
      }
      while (index.hasWork()) {
        index.step();
      }
    }
  }

  void compact() {
    records.compact();
  }

  /** Adds up and opens a range, as a reader that has derived no key yet, and checks the result. */
  Effort query(long from, long until) {
    Effort effort = new Effort(Long.MAX_VALUE);
    List<Piece> pieces =
        index.read(
            STREAM,
            new TickRange(FIRST_TICK + from, FIRST_TICK + until),
            Integer.MAX_VALUE,
            effort);
    long[] totals = new long[2];
    if (mode == Mode.PLAIN) {
      totals = Objects.requireNonNull(pieces.get(0).stretch()).low().array();
    } else {
      new Opener(keys, 1, schema.skipTicks(), schema.columns())
          .add(pieces.get(0), Map.of(), totals)
          .ifPresent(
              reason -> {
                throw new IllegalStateException("the range did not open: " + reason);
              });
    }
    if (totals[0] != until - from || totals[1] != (until - from) * (from + until - 1) / 2) {
      throw new IllegalStateException("the index gave a wrong sum");
    }
    return effort;
  }

  @Override
  public void close() throws IOException {
    try (records;
        state;
        cipher) {
      macs.close();
    }
  }

  private GrantKeys ownersKeys(Column column, ColumnSecrets secrets) {
    boolean verified = mode == Mode.VERIFIED;
    GrantKeys.OfColumn all =
        new GrantKeys.OfColumn(
            column.id(),
            secrets.cover(0, TickRange.END),
            secrets.closing(TickRange.END),
            verified ? secrets.multiplierKey() : null);
    return new GrantKeys(
        schema.yaml(),
        Map.of(),
        List.of(new GrantKeys.OfEpoch(0, TickRange.ALL, verified, List.of(all), Map.of())));
  }

  private static Mark mark(int tick) {
    return new Mark(new Node(FIRST_TICK + tick, false, new Nonce(1, tick)), tick, Bytes.EMPTY);
  }
}
