package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.e2e.PlainJob;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.jspecify.annotations.Nullable;

/** The {@link PlainJob} for the fleet's query. */
final class PlainRole implements Host.Role {
  static final String NAME = "plain";

  private final Path folder;
  private final Map<String, Object> kafka;
  private final AtomicLong added = new AtomicLong();
  private @Nullable KafkaStreams streams;

  PlainRole(Path folder, String brokers) {
    this.folder = folder;
    kafka = Map.of("bootstrap.servers", brokers);
  }

  /** {@code start} takes the number of owners. Any other command asks for the events added up. */
  @Override
  public String answer(String command, long... arguments) throws InterruptedException {
    if (command.equals("start")) {
      StreamsBuilder builder = new StreamsBuilder();
      PlainJob.addQuery(
          PlainJob.events(builder), Meters.query(NAME), (int) arguments[0], added::incrementAndGet);
      streams = PlainJob.start(builder, kafka, folder.resolve(NAME));
    }
    return added.toString();
  }

  @Override
  public void close() {
    if (streams != null) {
      streams.close();
    }
  }
}
