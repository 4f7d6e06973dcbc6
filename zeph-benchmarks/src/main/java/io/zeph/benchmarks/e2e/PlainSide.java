package io.zeph.benchmarks.e2e;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.wire.Words;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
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

/** Kafka Streams DSL jobs over plain events, exactly-once and with the transformer's settings. */
final class PlainSide {
  private static final String INPUT = "events";
  private static final String OUTPUT = "rows";
  private static final int PARTITIONS = 4;
  private static final TimeWindows WINDOWS =
      TimeWindows.ofSizeAndGrace(
          Duration.ofMillis(Workload.WINDOW_MILLIS), Duration.ofMillis(Workload.GRACE_MILLIS));
  private static final Serde<long[]> LONGS =
      Serdes.serdeFrom((topic, values) -> pack(values), (topic, bytes) -> unpack(bytes));

  private interface Job<T> {
    T run(KafkaProducer<String, long[]> producer, Arrivals arrivals)
        throws IOException, InterruptedException;
  }

  private PlainSide() {}

  /** The application's rows, from one event for each reading. It adds no noise. */
  static Measurement latency(Workload workload) throws IOException, InterruptedException {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, long[]> events = builder.stream(INPUT, Consumed.with(Serdes.String(), LONGS));
    workload.application().queries().forEach(query -> addQuery(events, query, workload));
    Playback playback = new Playback(workload, System.currentTimeMillis());
    return run(
        builder,
        (producer, arrivals) -> {
          playback.play(
              now -> {},
              playback.end() + Playback.TAIL_MILLIS,
              time -> {
                for (int i = 0; i < workload.active(); i++) {
                  send(producer, time, workload.stream(i), workload.reading(i, time));
                }
              });
          RowCheck check = new RowCheck(workload, false);
          List<Long> times = arrivals.await(playback, workload.rows(workload.active()), check);
          // In a backlog one partition overtakes another, and the DSL drops those events as late.
          if (workload.live()) {
            check.verify(playback);
          }
          return Measurement.of(
              playback, times, Double.NaN, workload.reading(0, 0).length * Long.BYTES);
        });
  }

  /** Each stream's window sum of one vector a second, as wide as the schema. */
  static double ingestMicrosPerRecord(Workload workload) throws IOException, InterruptedException {
    Schema schema = workload.application().schema();
    ReadingEncoder encoder = new ReadingEncoder(schema);
    StreamsBuilder builder = new StreamsBuilder();
    AtomicLong unread = new AtomicLong();
    builder.stream(INPUT, Consumed.with(Serdes.String(), LONGS))
        .peek((stream, vector) -> unread.decrementAndGet())
        .groupByKey()
        .windowedBy(WINDOWS)
        .reduce((sum, vector) -> Words.wrap(sum).plus(Words.wrap(vector)).array());
    Playback playback = new Playback(workload, System.currentTimeMillis());
    return run(
        builder,
        (producer, arrivals) -> {
          StreamsCpu cpu = new StreamsCpu(playback);
          playback.play(
              now -> {},
              playback.end() + Playback.TAIL_MILLIS,
              time -> {
                cpu.onTime(time);
                for (int i = 0; time % 1000 == 0 && i < workload.active(); i++) {
                  long[] vector = new long[schema.width()];
                  Workload.add(encoder, workload.reading(i, time), vector);
                  unread.incrementAndGet();
                  send(producer, time, workload.stream(i), vector);
                }
              });
          for (long before = -1; unread.get() > 0; Thread.sleep(1000)) {
            if (unread.get() == before) {
              throw new IllegalStateException("the plain job has stopped");
            }
            before = unread.get();
          }
          return cpu.microsPerRecord();
        });
  }

  private static void addQuery(
      KStream<String, long[]> events, BoundQuery query, Workload workload) {
    ReadingEncoder encoder = new ReadingEncoder(query.schema());
    PlainRows rows = new PlainRows(query);
    boolean perStream = Application.isPerStream(query);
    (perStream
            ? events.groupByKey()
            : events.groupBy((id, event) -> "", Grouped.with(Serdes.String(), LONGS)))
        .windowedBy(WINDOWS)
        .aggregate(
            () -> new long[encoder.width()],
            (key, event, sum) -> {
              Workload.add(encoder, event, sum);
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
                        window.key(),
                        window.window().start(),
                        sum,
                        perStream ? 1 : workload.active())))
        .to(OUTPUT, Produced.with(Serdes.String(), Serdes.String()));
  }

  private static <T> T run(StreamsBuilder builder, Job<T> job)
      throws IOException, InterruptedException {
    try (Scratch scratch = Scratch.create();
        EmbeddedBroker broker = EmbeddedBroker.start(scratch.path().resolve("broker"))) {
      Map<String, Object> kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
      try (Admin admin = Admin.create(kafka)) {
        admin.createTopics(
            List.of(
                new NewTopic(INPUT, PARTITIONS, (short) 1), new NewTopic(OUTPUT, 1, (short) 1)));
      }
      Map<String, Object> likeTheSdk = new HashMap<>(kafka);
      likeTheSdk.put("batch.size", 128 << 10);
      Properties settings = new Properties();
      settings.putAll(ServerClients.streams(kafka, "plain", "only"));
      settings.put(StreamsConfig.STATE_DIR_CONFIG, scratch.path().resolve("state").toString());
      try (KafkaStreams streams = new KafkaStreams(builder.build(), settings);
          KafkaProducer<String, long[]> producer =
              new KafkaProducer<>(likeTheSdk, new StringSerializer(), LONGS.serializer());
          Arrivals arrivals = new Arrivals(kafka, OUTPUT)) {
        streams.start();
        while (streams.state() == KafkaStreams.State.REBALANCING) {
          Thread.sleep(100);
        }
        return job.run(producer, arrivals);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost event fails the check of the rows.
  private static void send(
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
