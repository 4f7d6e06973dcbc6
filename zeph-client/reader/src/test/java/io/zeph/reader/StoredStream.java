package io.zeph.reader;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.crypto.internal.stream.ColumnSecrets;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.PayloadCipher;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.crypto.internal.stream.StreamMacs;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.history.GrantKeys;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.history.RangeSumBuilder;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.Segment;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.message.RawEvents;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.wire.Words;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A stream with one encrypted reading in each hour from {@link #START}, and its owner's keys. */
final class StoredStream {
  static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
  static final Schema SCHEMA =
      SchemaParser.parse(
          "test",
          """
          name: Meter
          tick: 1h
          integrity: true
          metadataAttributes:
            - {name: town, type: string}
          streamAttributes:
            - {name: level, type: integer, min: 0, max: 1000}
          streamPolicyOptions:
            - {name: aggr, option: aggregate, clients: [10], window: [1h]}
          """);
  static final long FIRST_TICK = START.toEpochMilli() / SCHEMA.tickMillis();

  private static final List<ColumnSpec> COLUMNS =
      SCHEMA.columns().stream()
          .map(each -> new ColumnSpec(each.definition(), each.width()))
          .toList();

  final String id;
  final NavigableMap<Long, RangeSum> records = new TreeMap<>();
  final NavigableMap<Long, ReaderAnswer.Payloads> payloads = new TreeMap<>();

  private final String town;
  private final Secret master = Secret.random(32, new SecureRandom());
  private int chains;

  StoredStream(String id, String town, long... levels) {
    this.id = id;
    this.town = town;
    write(0, 0, levels);
  }

  static Instant hour(int number) {
    return START.plusSeconds(3600L * number);
  }

  /**
   * Stores records from an hour on, in place of any others, under nonces of their own.
   *
   * @param firstCounter 0 starts a chain, and any other goes on from a node that is not stored
   */
  void write(int fromHour, int firstCounter, long... levels) {
    long prefix = ++chains;
    ReadingEncoder encoder = new ReadingEncoder(SCHEMA);
    try (StreamCipher cipher = StreamCipher.create(master, id, COLUMNS, SCHEMA.skipTicks());
        StreamMacs macs = new StreamMacs(master, id, COLUMNS, SCHEMA.skipTicks())) {
      for (int i = 0; i < levels.length; i++) {
        long tick = FIRST_TICK + fromHour + i;
        Node tail = new Node(tick, false, new Nonce(prefix, firstCounter + i));
        Node head = new Node(tick + 1, false, new Nonce(prefix, firstCounter + i + 1));
        EncodedReading reading = encoder.newReading();
        encoder.fill(Map.of("level", levels[i]), reading);
        long[] values = new long[SCHEMA.width()];
        encoder.add(reading, values);
        cipher.encrypt(tail, head, values);
        Words tags = Words.wrap(MacField.words(macs.of(tail, head, values)));
        records.put(
            tick,
            new RangeSum(
                0, prefix, List.of(tail, head), Words.wrap(values), Words.EMPTY, tags, false));

        ByteBuffer event = ByteBuffer.allocate(RawEvents.EVENT_BYTES);
        RawEvents.append(event, tick * SCHEMA.tickMillis(), true, levels[i]);
        Bytes sealed = payloadCipher().seal(tick, head.nonce(), event.array());
        payloads.put(tick, new ReaderAnswer.Payloads(0, tick, head.nonce(), List.of(sealed)));
      }
    }
  }

  /** Changes the ciphertext of an hour, as a server without keys could. */
  void tamper(int hour) {
    records.get(FIRST_TICK + hour).low().array()[0]++;
  }

  /** A sum for each unbroken chain between two borders, and a hole for each other tick. */
  List<Segment> segments(long fromTick, long untilTick) {
    List<Segment> segments = new ArrayList<>();
    for (long tick = fromTick; tick < untilTick; ) {
      if (!records.containsKey(tick)) {
        segments.add(Segment.without(tick, ++tick, Segment.Kind.HOLE));
        continue;
      }
      RangeSumBuilder sum = new RangeSumBuilder(records.get(tick++), SCHEMA.skipTicks());
      while (tick < untilTick && records.containsKey(tick) && sum.append(records.get(tick))) {
        tick++;
      }
      segments.add(Segment.sum(sum.finish()));
    }
    return segments;
  }

  /** The keys to every tick and single reading of a range. */
  GrantKeys keys(TickRange range) {
    List<GrantKeys.OfColumn> columns = new ArrayList<>();
    for (int i = 0; i < COLUMNS.size(); i++) {
      ColumnSecrets secrets = new ColumnSecrets(master, id, COLUMNS.get(i), SCHEMA.skipTicks());
      columns.add(
          new GrantKeys.OfColumn(
              SCHEMA.columns().get(i).id(),
              secrets.cover(range.from(), range.until()),
              secrets.closing(range.until()),
              secrets.multiplierKey()));
    }
    List<Secret> raw =
        payloadCipher().cover(range.from(), range.until()).stream()
            .map(key -> Secret.of(key.toArray()))
            .toList();
    return new GrantKeys(
        SCHEMA.yaml(),
        Map.of("town", town),
        List.of(new GrantKeys.OfEpoch(0, range, true, columns, Map.of("level", raw))),
        List.of());
  }

  private PayloadCipher payloadCipher() {
    return PayloadCipher.create(master, id, RawEvents.treeDefinition(SCHEMA.attributes().get(0)));
  }
}
