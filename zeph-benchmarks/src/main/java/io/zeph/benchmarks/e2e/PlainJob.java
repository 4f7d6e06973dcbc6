package io.zeph.benchmarks.e2e;

import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.jspecify.annotations.Nullable;

/**
 * A query as a Kafka Streams DSL job over plain events, exactly-once and with the transformer's
 * settings. It adds no noise.
 */
public final class PlainJob {
  public static final String OUTPUT = "rows";

  private static final String INPUT = "events";
  private static final int PARTITIONS = 4;
  private static final Serde<long[]> LONGS =
      Serdes.serdeFrom((topic, values) -> pack(values), (topic, bytes) -> unpack(bytes));

  private PlainJob() {}

  public static void createTopics(Map<String, Object> kafka) {
    try (Admin admin = Admin.create(kafka)) {
      admin.createTopics(
          List.of(new NewTopic(INPUT, PARTITIONS, (short) 1), new NewTopic(OUTPUT, 1, (short) 1)));
    }
  }

  public static KStream<String, long[]> events(StreamsBuilder builder) {
    return builder.stream(INPUT, Consumed.with(Serdes.String(), LONGS));
  }

  /** Runs {@code onAdded} for each event that is added to a window. */
  public static void addQuery(
      KStream<String, long[]> events, BoundQuery query, int contributors, Runnable onAdded) {
    ReadingEncoder encoder = new ReadingEncoder(query.schema());
    PlainRows rows = new PlainRows(query);
    boolean perStream = Application.isPerStream(query);
    TimeWindows windows =
        TimeWindows.ofSizeAndGrace(
            Duration.ofMillis(query.disclosure().windows().size().meanMillis()),
            Duration.ofMillis(query.graceMillis()));
    (perStream
            ? events.groupByKey()
            : events.groupBy((id, event) -> "", Grouped.with(Serdes.String(), LONGS)))
        .windowedBy(windows)
        .aggregate(
            () -> new long[encoder.width()],
            (key, event, sum) -> {
              Workload.add(encoder, event, sum);
              onAdded.run();
              return sum;
            },
            Materialized.with(Serdes.String(), LONGS))
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream()
        .map(
            (window, sum) ->
                KeyValue.pair(
                    Application.nameOf(query),
                    rows.json(
                        window.key(), window.window().start(), sum, perStream ? 1 : contributors)))
        .to(OUTPUT, Produced.with(Serdes.String(), Serdes.String()));
  }

  /** Returns once the job has its partitions. */
  public static KafkaStreams start(StreamsBuilder builder, Map<String, Object> kafka, Path state)
      throws InterruptedException {
    Properties settings = new Properties();
    settings.putAll(ServerClients.streams(kafka, "plain", "only"));
    settings.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
    ServerClients.addWithoutJoins(settings);
    KafkaStreams streams = new KafkaStreams(builder.build(), settings);
    streams.start();
    while (streams.state() == KafkaStreams.State.REBALANCING) {
      Thread.sleep(100);
    }
    return streams;
  }

  public static KafkaProducer<String, long[]> producer(Map<String, Object> kafka) {
    Map<String, Object> likeTheSdk = new HashMap<>(kafka);
    likeTheSdk.put("batch.size", 128 << 10);
    return new KafkaProducer<>(likeTheSdk, new StringSerializer(), LONGS.serializer());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost event fails the check of the rows.
  public static void send(
      KafkaProducer<String, long[]> producer, long time, String stream, long[] values) {
    producer.send(new ProducerRecord<>(INPUT, null, time, stream, values));
  }

  private static byte @Nullable [] pack(long @Nullable [] values) {
    if (values == null) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.allocate(values.length * Long.BYTES);
    bytes.asLongBuffer().put(values);
    return bytes.array();
  }

  private static long @Nullable [] unpack(byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    LongBuffer words = ByteBuffer.wrap(bytes).asLongBuffer();
    long[] values = new long[words.remaining()];
    words.get(values);
    return values;
  }
}
