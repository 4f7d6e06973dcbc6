package io.zeph.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.stream.ColumnSpec;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.crypto.internal.stream.StreamCipher;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A stream's credentials, and what its controller could do with them. */
public record TestStream(Schema schema, Credentials credentials) {
  /** A midnight in 2024, and so a skip border. */
  public static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();

  public static final long TICK = 1_000;
  public static final long FIRST_TICK = START / TICK;
  public static final long DAY = 86_400_000;

  private static final String YAML =
      """
      name: Sensor
      tick: 1s
      %s
      streamAttributes:
        - {name: level, type: integer, min: -1000000000, max: 1000000000}
        - {name: kwh, type: decimal, scale: 3, min: 0, max: 20, outOfRange: clamp, optional: true}
        - {name: mode, type: enum, symbols: [idle, busy], optional: true, aggregations: [hist]}
      streamPolicyOptions:
        - {name: aggr, option: aggregate, clients: [10], window: [10s]}
      """;

  public static TestStream plain() {
    return with("");
  }

  /** Adds a line to the schema. */
  public static TestStream with(String setting) {
    String yaml = YAML.formatted(setting);
    Secret master = Secret.of("0123456789abcdef0123456789abcdef".getBytes(StandardCharsets.UTF_8));
    return new TestStream(
        SchemaParser.parse("test", yaml),
        new Credentials("zeph", "meter", 0, 0, master, yaml, List.of(), false, null, true));
  }

  public TestStream named(String stream) {
    return changed(stream, 0, 0, List.of(), false);
  }

  public TestStream inEpoch(int epoch, long fromTick) {
    return changed(credentials.stream(), epoch, fromTick, List.of(), false);
  }

  public TestStream sending(List<String> raw, boolean perEvent) {
    return changed(credentials.stream(), 0, 0, raw, perEvent);
  }

  public String text() {
    return credentials.toText();
  }

  public EncodedReading reading(long level) {
    EncodedReading reading = new EncodedReading(schema);
    reading.setLong(0, level);
    return reading;
  }

  /** The plain vector of these readings. */
  public long[] vector(long... levels) {
    return vector(Arrays.stream(levels).mapToObj(level -> Map.of("level", level)).toList());
  }

  public long[] vector(List<? extends Map<String, ?>> readings) {
    ReadingEncoder encoder = new ReadingEncoder(schema);
    EncodedReading reading = encoder.newReading();
    long[] vector = new long[schema.width()];
    for (Map<String, ?> fields : readings) {
      encoder.fill(fields, reading);
      encoder.add(reading, vector);
    }
    return vector;
  }

  /** Decodes this stream's records without duplicates, and checks every tag, seal and link. */
  public List<CipherRecord> verified(List<byte[]> sent) {
    StreamAuth auth =
        StreamAuth.create(credentials.master(), credentials.stream(), credentials.epoch());
    MacKey key = MacKey.of(auth.ingestKey());
    Set<CipherRecord> records = new LinkedHashSet<>();
    for (byte[] bytes : sent) {
      CipherRecord record = CipherRecord.FORMAT.decodeTagged(bytes);
      if (!record.stream().equals(credentials.stream())) {
        continue;
      }
      Nonce nonce = record.head().node().nonce();
      assertThat(bytes)
          .isEqualTo(
              CipherRecord.FORMAT.encodeTagged(
                  record, (data, length) -> key.gmac(nonce, data, length)));
      for (Mark mark : List.of(record.tail(), record.head())) {
        assertThat(mark.seal())
            .isEqualTo(
                mark.node().inner()
                    ? Bytes.EMPTY
                    : auth.seal(record.chain(), mark.node(), mark.live()));
      }
      Node tail = record.tail().node();
      assertThat(record.linkSeal())
          .isEqualTo(
              nonce.prefix() == tail.nonce().prefix()
                  ? null
                  : auth.link(record.chain(), nonce.prefix(), tail));
      records.add(record);
    }
    return List.copyOf(records);
  }

  /** Decrypts the sum between two borders, which exactly one unbroken path must join. */
  public long[] decrypt(List<byte[]> sent, long fromTick, long untilTick) {
    List<CipherRecord> path =
        verified(sent).stream()
            .filter(record -> record.head().node().isAfterBorder(fromTick))
            .filter(record -> !record.head().node().isAfterBorder(untilTick))
            .toList();
    Mark at = path.get(0).tail();
    Node open = at.node();
    assertThat(open.sortKey()).isEqualTo(2 * fromTick);
    long[] sum = new long[schema.width()];
    try (StreamCipher cipher = cipher()) {
      for (CipherRecord record : path) {
        assertThat(record.tail()).isEqualTo(at);
        at = record.head();
        Arrays.setAll(sum, i -> sum[i] + record.values().array()[i]);
        Node head = at.node();
        if (!head.inner() && (head.tick() == untilTick || head.tick() % schema.skipTicks() == 0)) {
          cipher.addToken(open, head, sum);
          open = head;
        }
      }
    }
    assertThat(at.node().sortKey()).isEqualTo(2 * untilTick);
    return sum;
  }

  private StreamCipher cipher() {
    return StreamCipher.create(
        credentials.master(),
        credentials.stream(),
        schema.columns().stream().map(c -> new ColumnSpec(c.definition(), c.width())).toList(),
        schema.skipTicks());
  }

  private TestStream changed(
      String stream, int epoch, long fromTick, List<String> raw, boolean perEvent) {
    return new TestStream(
        schema,
        new Credentials(
            "zeph",
            stream,
            epoch,
            fromTick,
            credentials.master(),
            schema.yaml(),
            raw,
            perEvent,
            null,
            true));
  }
}
