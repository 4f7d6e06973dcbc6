package io.zeph.benchmarks.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.stream.ColumnSecrets;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.CountMac;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.crypto.internal.stream.StreamMacs;
import io.zeph.reader.internal.SegmentDecryptor;
import io.zeph.server.internal.storage.index.WorkBudget;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One stream of counts and sums in the transformer's own index, in plaintext or encrypted. */
final class Tree implements AutoCloseable {
  enum Mode {
    PLAIN,
    ENCRYPTED,
    VERIFIED,
    /** With the MAC over its counts too, as a new schema's devices send it. */
    DEFAULTS
  }

  private static final String STREAM = "stream";

  private final Mode mode;
  private final Schema schema;
  private final Shelf shelf;
  private final StreamCipher cipher;
  private final StreamMacs macs;
  private final CountMac countMac;
  private final GrantKeys keys;
  private Node tip = Shelf.border(0);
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
    countMac = new CountMac(StreamAuth.create(master, STREAM, 0), 1);
    keys = ownersKeys(column, new ColumnSecrets(master, STREAM, spec, skipTicks));
    shelf = new Shelf(new Annotation.Slot(column.id(), column.width()), skipTicks);
  }

  /**
   * The device encrypts and encodes more ticks, and the transformer then decodes, stores and
   * indexes them. Tick i has the value i.
   */
  void add(int count) {
    List<byte[]> batch = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      long[] values = {1, ticks};
      Node tail = tip;
      tip = Shelf.border(++ticks);
      if (mode != Mode.PLAIN) {
        cipher.encrypt(tail, tip, values);
      }
      List<Bytes> tags =
          switch (mode) {
            case PLAIN, ENCRYPTED -> List.of();
            case VERIFIED -> macs.of(tail, tip, values);
            case DEFAULTS ->
                List.of(
                    macs.of(tail, tip, values).get(0),
                    countMac.of(tail, tip, new long[] {values[0]}));
          };
      batch.add(Shelf.record(STREAM, tail, tip, values, tags));
    }
    batch.forEach(shelf::storeAndIndex);
  }

  void compact() {
    shelf.compact();
  }

  /** Adds up and opens a range, as a reader that has derived no key yet, and checks the result. */
  WorkBudget query(long from, long until) {
    WorkBudget budget = new WorkBudget(Long.MAX_VALUE);
    List<Segment> segments = shelf.read(STREAM, from, until, budget);
    long[] totals = new long[2];
    if (mode == Mode.PLAIN) {
      totals = Objects.requireNonNull(segments.get(0).rangeSum()).low().array();
    } else {
      new SegmentDecryptor(keys, 1, schema.skipTicks(), schema.columns())
          .add(segments.get(0), Map.of(), totals)
          .ifPresent(
              reason -> {
                throw new IllegalStateException("the range did not open: " + reason);
              });
    }
    if (totals[0] != until - from || totals[1] != (until - from) * (from + until - 1) / 2) {
      throw new IllegalStateException("the index gave a wrong sum");
    }
    return budget;
  }

  @Override
  public void close() throws IOException {
    try (shelf;
        cipher;
        countMac) {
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
}
