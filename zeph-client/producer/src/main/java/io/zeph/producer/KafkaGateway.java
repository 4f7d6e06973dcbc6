package io.zeph.producer;

import io.zeph.producer.internal.kafka.KafkaTransport;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.CipherRecord;
import io.zeph.shared.internal.message.Report;
import io.zeph.shared.internal.message.SensorBatch;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.MalformedException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Forwards the records that devices send through a {@link Transport} to Kafka. It holds no key and
 * no state: it cannot read a record, and the transformer notices if it changes one. Thread-safe.
 *
 * <p>It cannot tell who sent a record either, so authenticate devices in front of it.
 */
public final class KafkaGateway implements AutoCloseable {
  /** No record is longer, so a server may refuse a longer request unread. */
  public static final int MAX_RECORD_BYTES = Topics.MAX_MESSAGE_BYTES;

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  private final String deployment;
  private final KafkaTransport kafka;

  private KafkaGateway(String deployment, KafkaTransport kafka) {
    this.deployment = deployment;
    this.kafka = kafka;
  }

  /**
   * Connects to a deployment's broker.
   *
   * @param kafkaProperties {@code bootstrap.servers}, and any other property of a Kafka producer
   * @throws ZephException if the broker is out of reach, refuses the login or lacks the topic
   */
  public static KafkaGateway open(String deployment, Map<String, ?> kafkaProperties) {
    KafkaTransport kafka = new KafkaTransport(kafkaProperties);
    try {
      kafka.check(deployment);
    } catch (RuntimeException e) {
      kafka.close();
      throw e;
    }
    return new KafkaGateway(deployment, kafka);
  }

  /**
   * The stream that a record claims to belong to, to compare with the sender's identity.
   *
   * @throws InvalidInputException if the bytes are not a record
   */
  public static String streamOf(byte[] record) {
    if (record.length > MAX_RECORD_BYTES) {
      throw new InvalidInputException("a record has at most " + MAX_RECORD_BYTES + " bytes");
    }
    try {
      return Names.require("stream", decodeStream(record));
    } catch (MalformedException e) {
      throw new InvalidInputException(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Writes a record to Kafka. Acknowledge it to the device only once the future has completed.
   *
   * @throws InvalidInputException if the bytes are not a record, so that nothing else, such as a
   *     plain reading, reaches the topic by mistake
   */
  public CompletableFuture<Void> forward(byte[] record) {
    return kafka.send(deployment, streamOf(record), record);
  }

  /** Waits up to ten seconds for records in flight. */
  @Override
  public void close() {
    kafka.close(CLOSE_TIMEOUT);
  }

  private static String decodeStream(byte[] record) {
    if (SensorBatch.FORMAT.matches(record)) {
      return SensorBatch.FORMAT.decodeTagged(record).stream();
    }
    return Report.FORMAT.matches(record)
        ? Report.FORMAT.decodeTagged(record).stream()
        : CipherRecord.FORMAT.decodeTagged(record).stream();
  }
}
