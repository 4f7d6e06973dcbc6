package io.zeph.benchmarks.e2e;

import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.wire.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Kafka Streams DSL jobs over plain events, exactly-once and with the transformer's settings. */
final class PlainSide {

  private static final TimeWindows WINDOWS =
      TimeWindows.ofSizeAndGrace(
          Duration.ofMillis(Workload.WINDOW_MILLIS), Duration.ofMillis(Workload.GRACE_MILLIS));

  private interface Job<T> {
    T run(KafkaProducer<String, long[]> producer, Arrivals arrivals)
        throws IOException, InterruptedException;
  }

  private PlainSide() {}

  /** The application's rows, from one event for each reading. It adds no noise. */
  static Measurement latency(Workload workload) throws IOException, InterruptedException {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, long[]> events = PlainJob.events(builder);
    workload
        .application()
        .queries()
        .forEach(query -> PlainJob.addQuery(events, query, workload.active(), () -> {}));
    Playback playback = new Playback(workload, System.currentTimeMillis());
    return run(
        builder,
        (producer, arrivals) -> {
          playback.play(
              now -> {},
              playback.end() + Playback.TAIL_MILLIS,
              time -> {
                for (int i = 0; i < workload.active(); i++) {
                  PlainJob.send(producer, time, workload.stream(i), workload.reading(i, time));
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
    PlainJob.events(builder)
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
                  PlainJob.send(producer, time, workload.stream(i), vector);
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

  @SuppressWarnings("try") // The job only has to run.
  private static <T> T run(StreamsBuilder builder, Job<T> job)
      throws IOException, InterruptedException {
    try (Scratch scratch = Scratch.create();
        EmbeddedBroker broker = EmbeddedBroker.start(scratch.path().resolve("broker"))) {
      Map<String, Object> kafka = Map.of("bootstrap.servers", broker.bootstrapServers());
      PlainJob.createTopics(kafka);
      try (KafkaStreams streams = PlainJob.start(builder, kafka, scratch.path().resolve("state"));
          KafkaProducer<String, long[]> producer = PlainJob.producer(kafka);
          Arrivals arrivals = new Arrivals(kafka, PlainJob.OUTPUT)) {
        return job.run(producer, arrivals);
      }
    }
  }
}
