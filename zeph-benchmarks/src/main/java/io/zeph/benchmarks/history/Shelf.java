package io.zeph.benchmarks.history;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.server.internal.kafka.Wiring;
import io.zeph.server.internal.runtime.StreamMaps;
import io.zeph.server.internal.storage.RecordLog;
import io.zeph.server.internal.storage.index.Index;
import io.zeph.server.internal.storage.index.WorkBudget;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.Words;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The transformer's own record log and index, for streams of one column. */
final class Shelf implements AutoCloseable {
  /** A border of every level that these trees have, and of their skip periods. */
  static final long FIRST_TICK = 45L << 25;

  private static final byte[] NO_TAG = new byte[Format.TAG_LENGTH];

  private final RocksStore records = new RocksStore(Wiring.STORES.get(0));
  private final RocksStore state = new RocksStore(Wiring.STORES.get(1));
  private final StreamMaps maps = new StreamMaps();
  private final RecordLog log = new RecordLog(records, maps);
  private final Map<String, Annotation> annotations = new HashMap<>();
  private final Index index =
      new Index(log, records, state, maps, stream -> Optional.of(annotation(stream)));
  private final Annotation.Epoch epoch;
  private final long skipTicks;

  Shelf(Annotation.Slot column, long skipTicks) throws IOException {
    this.epoch = new Annotation.Epoch(0, 0, List.of(column), List.of(), false, Bytes.EMPTY, null);
    this.skipTicks = skipTicks;
  }

  static Node border(int tick) {
    return new Node(FIRST_TICK + tick, false, new Nonce(1, tick));
  }

  /** Without seals or a tag, which authenticate a record whether or not it is encrypted. */
  static byte[] record(String stream, Node tail, Node head, long[] values, List<Bytes> macs) {
    return CipherRecord.FORMAT.encodeTagged(
        new CipherRecord(
            stream, 0, 0, mark(tail), mark(head), null, Words.wrap(values), List.of(), macs),
        (bytes, length) -> NO_TAG);
  }

  void store(byte[] bytes) {
    log.add(CipherRecord.FORMAT.decodeTagged(bytes), bytes);
  }

  void storeAndIndex(byte[] bytes) {
    CipherRecord record = CipherRecord.FORMAT.decodeTagged(bytes);
    if (index.admits(record) && log.add(record, bytes)) {
      index.add(record, annotation(record.stream()).skipTicks());
    }
    while (index.hasWork()) {
      index.step();
    }
  }

  List<Segment> read(String stream, long from, long until, WorkBudget budget) {
    return index.read(
        stream, new TickRange(FIRST_TICK + from, FIRST_TICK + until), Integer.MAX_VALUE, budget);
  }

  void compact() {
    records.compact();
  }

  @Override
  public void close() throws IOException {
    try (records) {
      state.close();
    }
  }

  private Annotation annotation(String stream) {
    return annotations.computeIfAbsent(
        stream,
        id ->
            new Annotation(
                "zeph",
                id,
                1,
                Bytes.EMPTY,
                "S",
                1000,
                skipTicks,
                Map.of(),
                Policy.ALL_PRIVATE,
                0,
                List.of(epoch)));
  }

  private static Mark mark(Node node) {
    return new Mark(node, node.tick() - FIRST_TICK, Bytes.EMPTY);
  }
}
