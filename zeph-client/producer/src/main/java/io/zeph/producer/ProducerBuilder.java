package io.zeph.producer;

import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.producer.internal.kafka.KafkaTransport;
import io.zeph.producer.internal.session.GroupSettings;
import io.zeph.producer.internal.session.ProducerRuntime;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Credentials;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Configures a producer or a group. It needs either a broker or a {@link Transport}.
 *
 * @see ZephProducer#builder
 */
public final class ProducerBuilder {
  private final Path stateDirectory;
  private final Map<String, Object> kafkaProperties = new HashMap<>();
  private @Nullable Transport transport;
  private long outboxBytes = 64L << 20;
  private Duration maxBlock = Duration.ZERO;
  private Duration closeTimeout = Duration.ofSeconds(10);
  private @Nullable Duration gapLimit;
  private @Nullable Duration flushInterval;
  private boolean eventTime;
  private boolean checkBroker = true;
  private InstantSource clock = Clock.systemUTC();

  ProducerBuilder(Path stateDirectory) {
    this.stateDirectory = Objects.requireNonNull(stateDirectory);
  }

  /** Sends to the Kafka cluster at these {@code host:port} addresses, separated by commas. */
  public ProducerBuilder bootstrapServers(String servers) {
    return kafkaProperty("bootstrap.servers", servers);
  }

  /**
   * Sets any property of a Kafka producer, but for serializers, partitioner, transactions and a
   * weaker {@code acks}.
   */
  public ProducerBuilder kafkaProperty(String name, Object value) {
    kafkaProperties.put(name, Objects.requireNonNull(value, name));
    return this;
  }

  /** Does {@link #kafkaProperty} for each entry of a map or of {@link Properties}. */
  public ProducerBuilder kafkaProperties(Map<?, ?> properties) {
    properties.forEach((name, value) -> kafkaProperty(name.toString(), value));
    return this;
  }

  /** Opens without first checking the broker, for a device that may have no network yet. */
  public ProducerBuilder startOffline() {
    checkBroker = false;
    return this;
  }

  /** Hands records to a transport instead of Kafka. The producer never closes it. */
  public ProducerBuilder transport(Transport transport) {
    this.transport = Objects.requireNonNull(transport);
    return this;
  }

  /**
   * Bounds the records that wait for delivery; 64 MiB by default. A full outbox refuses new
   * readings, and drops nothing that it accepted.
   */
  public ProducerBuilder outboxBytes(long bytes) {
    if (bytes <= 0) {
      throw new InvalidInputException("outboxBytes must be positive");
    }
    outboxBytes = bytes;
    return this;
  }

  /** How long a reading waits for room in a full outbox before it is refused; zero by default. */
  public ProducerBuilder maxBlock(Duration duration) {
    maxBlock = notNegative("maxBlock", duration);
    return this;
  }

  /** How long closing waits for the outbox to be delivered; ten seconds by default. */
  public ProducerBuilder closeTimeout(Duration duration) {
    closeTimeout = notNegative("closeTimeout", duration);
    return this;
  }

  /**
   * Flushes about this often, at most four times a second, so that readings leave before their tick
   * closes.
   */
  public ProducerBuilder flushEvery(Duration interval) {
    flushInterval = notNegative("flushEvery", interval);
    return this;
  }

  /**
   * How far back downtime is filled in, so that the window in which it began is complete. It costs
   * a record for each border that a window can have. By default a day, or 1,000 borders if less; in
   * event time, as many as fill the outbox.
   */
  public ProducerBuilder gapLimit(Duration duration) {
    gapLimit = notNegative("gapLimit", duration);
    return this;
  }

  /**
   * Takes times from the caller, in order, as for an upload of past readings. Ticks then close only
   * by a later reading or by {@link ZephProducer#advanceTo}.
   */
  public ProducerBuilder eventTime() {
    eventTime = true;
    return this;
  }

  /** Replaces the system clock. */
  public ProducerBuilder clock(InstantSource clock) {
    this.clock = Objects.requireNonNull(clock);
    return this;
  }

  /**
   * Opens a producer that has the state directory to itself.
   *
   * @param credentials the line of text that the stream's controller issued
   * @throws InvalidInputException if the credentials or a Kafka property are wrong
   * @throws ZephException if the state directory is in use or unreadable, or the broker is out of
   *     reach, refuses the login or lacks the topic
   */
  public ZephProducer open(String credentials) {
    return open(Credentials.fromText(credentials), null);
  }

  /**
   * As {@link #open(String)}, for a device that also signs its readings for proved functions.
   *
   * @throws InvalidInputException if the sensor is another stream's, or the schema has no functions
   * @throws ZephException if Zeph's native library is missing
   */
  public ZephProducer open(String credentials, SensorIdentity sensor) {
    return open(Credentials.fromText(credentials), sensor.keys());
  }

  private ZephProducer open(Credentials credentials, @Nullable SensorKeys sensor) {
    ProducerGroup group = openGroup();
    try {
      return group.open(credentials, sensor, true);
    } catch (RuntimeException e) {
      group.close(Duration.ZERO);
      throw e;
    }
  }

  /**
   * Opens a group without streams, and starts to send what its outbox still holds.
   *
   * @throws ZephException if the state directory is in use or unreadable
   */
  public ProducerGroup openGroup() {
    if ((transport == null) == kafkaProperties.isEmpty()) {
      throw new InvalidInputException("a producer needs either bootstrapServers or a transport");
    }
    GroupSettings settings =
        new GroupSettings(
            stateDirectory,
            outboxBytes,
            maxBlock,
            closeTimeout,
            eventTime,
            gapLimit,
            flushInterval,
            clock);
    if (transport != null) {
      return new ProducerGroup(ProducerRuntime.start(settings, transport), null, false);
    }
    KafkaTransport kafka = new KafkaTransport(kafkaProperties);
    return new ProducerGroup(ProducerRuntime.start(settings, kafka), kafka, checkBroker);
  }

  private static Duration notNegative(String name, Duration duration) {
    if (duration.isNegative()) {
      throw new InvalidInputException(name + " cannot be negative");
    }
    return duration;
  }
}
