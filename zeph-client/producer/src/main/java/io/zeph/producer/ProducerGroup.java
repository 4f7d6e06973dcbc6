package io.zeph.producer;

import io.zeph.producer.internal.chain.SensorKeys;
import io.zeph.producer.internal.kafka.KafkaTransport;
import io.zeph.producer.internal.session.ProducerRuntime;
import io.zeph.producer.internal.session.StreamSession;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.message.Credentials;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Many streams in one process. They share one state directory, one outbox whose writes are
 * committed together, one Kafka client or transport, and three threads. Thread-safe.
 *
 * @see ProducerBuilder#openGroup
 */
public final class ProducerGroup implements AutoCloseable {
  private final ProducerRuntime runtime;
  private final @Nullable KafkaTransport kafka;
  private final boolean checkBroker;

  ProducerGroup(ProducerRuntime runtime, @Nullable KafkaTransport kafka, boolean checkBroker) {
    this.runtime = runtime;
    this.kafka = kafka;
    this.checkBroker = checkBroker;
  }

  /**
   * Opens a stream. Closing its producer leaves the group and the other streams open.
   *
   * @param credentials the line of text that the stream's controller issued
   * @throws InvalidInputException if the credentials are damaged or were replaced
   * @throws ZephException if the broker is out of reach, refuses the login or lacks the topic
   * @throws IllegalStateException if the stream is open already
   */
  public ZephProducer open(String credentials) {
    return open(Credentials.fromText(credentials), null, false);
  }

  /**
   * As {@link #open(String)}, for a device that also signs its readings for proved functions.
   *
   * @throws InvalidInputException if the sensor is another stream's, or the schema has no functions
   * @throws ZephException if Zeph's native library is missing
   */
  public ZephProducer open(String credentials, SensorIdentity sensor) {
    return open(Credentials.fromText(credentials), sensor.keys(), false);
  }

  ZephProducer open(Credentials credentials, @Nullable SensorKeys sensor, boolean closesGroup) {
    if (kafka != null && checkBroker) {
      kafka.check(credentials.deployment());
    }
    ReadingEncoder encoder = runtime.layout(credentials.schemaYaml()).encoder();
    StreamSession session = runtime.open(credentials, sensor);
    return new ZephProducer(
        runtime, session, encoder, closesGroup ? this::close : () -> runtime.close(session));
  }

  /** Does {@link ZephProducer#flush} for every stream, waiting for the disk once. */
  public CompletableFuture<Void> flush() {
    runtime.flush();
    return runtime.commit();
  }

  /** The size of the records that have not arrived yet. */
  public long backlogBytes() {
    return runtime.outbox().backlogBytes();
  }

  /**
   * Why records, two-server reports or a sensor's batches cannot be stored or sent right now, if
   * that is so.
   */
  public Optional<ZephException> failure() {
    return runtime.failure().or(runtime::reportingStopped);
  }

  /**
   * Flushes and closes every stream, and waits for delivery up to the {@linkplain
   * ProducerBuilder#closeTimeout close timeout}. What has not arrived stays in the outbox.
   *
   * @throws ZephException if the last records could not be written to disk
   */
  @Override
  public void close() {
    close(runtime.settings().closeTimeout());
  }

  void close(Duration timeout) {
    try (kafka) {
      runtime.close(timeout);
    }
  }
}
