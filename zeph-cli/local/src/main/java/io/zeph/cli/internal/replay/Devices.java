package io.zeph.cli.internal.replay;

import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.terminal.Progress;
import io.zeph.producer.internal.chain.Chain;
import io.zeph.producer.internal.chain.ClockLimits;
import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.producer.internal.kafka.KafkaTransport;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/**
 * One producer for each owner, all moving through past time together. Each has a chain of its own
 * without holes: time without readings is a gap.
 */
public final class Devices implements AutoCloseable {
  /**
   * Up to so many records in all, gaps are cut for every permitted window, not just the query's.
   */
  private static final long FINE_CUTS = 1_000_000;

  private static final Map<String, Object> SENDER_SETTINGS =
      Map.of(
          ProducerConfig.MAX_BLOCK_MS_CONFIG, 60_000,
          ProducerConfig.LINGER_MS_CONFIG, 20,
          ProducerConfig.BUFFER_MEMORY_CONFIG, 8 << 20,
          ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, 90_000);

  private record Device(Chain chain, Consumer<byte[]> sink) {}

  private final LocalDeployment deployment;
  private final LongUnaryOperator borderAfter;
  private final KafkaTransport transport;
  private final List<Device> devices = new ArrayList<>();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final long acceptedBefore;
  private final long untilMillis;
  private long nextBorder;
  private long sent;

  /** The chains will cover {@code span}, which starts and ends on borders of the windows. */
  public Devices(
      LocalDeployment deployment, Collection<String> credentials, Windows windows, Window span) {
    this(deployment, credentials, millis -> windows.at(millis).end(), span, stream -> null);
  }

  /**
   * The same for the windows of several queries, given the first of their borders after a time.
   *
   * @param sensors gives each stream's, or null
   */
  Devices(
      LocalDeployment deployment,
      Collection<String> credentials,
      LongUnaryOperator borderAfter,
      Window span,
      Function<String, @Nullable SensorKeys> sensors) {
    this.deployment = deployment;
    this.borderAfter = borderAfter;
    // The registered text, which has its defaults written out.
    Schema schema =
        SchemaParser.parse(
            "schema", Credentials.fromText(credentials.iterator().next()).schemaYaml());
    Map<String, Object> settings = new HashMap<>(SENDER_SETTINGS);
    settings.putAll(deployment.kafka());
    transport = new KafkaTransport(settings);
    acceptedBefore = deployment.count("records_accepted");
    nextBorder = borderAfter.applyAsLong(span.start());
    untilMillis = span.end();
    long cutsEach = span.length() / schema.tickMillis() / schema.borderStepTicks();
    ClockLimits limits =
        cutsEach <= FINE_CUTS / credentials.size()
            ? ClockLimits.NONE
            : ClockLimits.NONE.withGapMillis(0);
    SecureRandom random = new SecureRandom();
    for (String text : credentials) {
      Credentials own = Credentials.fromText(text);
      Chain chain =
          Chain.start(schema, own, limits, random, span.start() / schema.tickMillis())
              .withSensor(sensors.apply(own.stream()), null);
      devices.add(new Device(chain, record -> send(own, record)));
    }
  }

  /** Readings must come in time order. A device's number is the place of its credentials. */
  public void add(int device, long timeMillis, EncodedReading reading) {
    passBordersUpTo(timeMillis);
    Device own = devices.get(device);
    own.chain().skipTo(timeMillis, own.sink());
    Chain.Result result = own.chain().add(reading, timeMillis, own.sink());
    if (result != Chain.Result.ADDED) {
      throw new IllegalStateException("a producer refused a checked reading: " + result);
    }
  }

  /** Ends every chain at the end of the span, and waits until the transformer has it all. */
  public void finish(Progress progress) {
    passBordersUpTo(untilMillis);
    progress.step("Checking ciphertexts");
    deployment.await(
        "the transformer to take the records",
        sent,
        () -> {
          requireNoFailure();
          return deployment.count("records_accepted") - acceptedBefore;
        },
        progress);
  }

  /** The number of records so far. */
  public long sent() {
    return sent;
  }

  @Override
  public void close() {
    devices.forEach(device -> device.chain().close());
    transport.close();
  }

  /** Has every device close the windows that end by this time. */
  public void passBordersUpTo(long timeMillis) {
    for (; nextBorder <= timeMillis; nextBorder = borderAfter.applyAsLong(nextBorder)) {
      for (Device device : devices) {
        device.chain().skipTo(nextBorder, device.sink());
      }
    }
  }

  private void send(Credentials from, byte[] record) {
    requireNoFailure();
    var unused =
        transport
            .send(from.deployment(), from.stream(), record)
            .whenComplete(
                (done, thrown) -> {
                  if (thrown != null) {
                    failure.set(thrown);
                  }
                });
    sent++;
  }

  private void requireNoFailure() {
    Throwable thrown = failure.get();
    if (thrown != null) {
      throw new ZephException(String.valueOf(thrown.getMessage()), thrown);
    }
  }
}
