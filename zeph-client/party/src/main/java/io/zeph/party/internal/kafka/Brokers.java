package io.zeph.party.internal.kafka;

import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A party's consumer and producer, and explanations of their failures. */
public record Brokers(
    Consumer<byte[], byte[]> consumer,
    Producer<String, byte[]> producer,
    KafkaFailures failures,
    String requests,
    int requestPartitions,
    Duration timeout)
    implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Brokers.class);

  /** Fails within the timeout unless the brokers accept the login and have the topics. */
  public static Brokers connect(
      Map<String, Object> properties, String input, List<String> outputs, Duration timeout) {
    KafkaFailures failures = KafkaFailures.of(properties);
    Map<String, Object> settings = PartyClients.consumer(properties);
    // Requests that expired unread must not pass unnoticed.
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    KafkaConsumer<byte[], byte[]> consumer = null;
    try {
      consumer =
          new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
      int partitions = countPartitions(consumer, input, timeout);
      for (String output : outputs) {
        countPartitions(consumer, output, timeout);
      }
      Producer<String, byte[]> producer =
          new KafkaProducer<>(
              PartyClients.producer(properties, timeout),
              new StringSerializer(),
              new ByteArraySerializer());
      return new Brokers(consumer, producer, failures, input, partitions, timeout);
    } catch (RuntimeException e) {
      if (consumer != null) {
        consumer.close();
      }
      throw failures.explain(e);
    }
  }

  /** Hands messages to the producer, in order. */
  List<Future<RecordMetadata>> send(List<OutgoingRecord> messages) {
    List<Future<RecordMetadata>> receipts = new ArrayList<>(messages.size());
    for (OutgoingRecord message : messages) {
      if (message.key().length() * 3L + message.value().length() > Topics.MAX_MESSAGE_BYTES) {
        // It would be refused for ever, and hold up all that comes after it.
        LOG.warn("A message for {} is too large, and is dropped", message.topic());
        continue;
      }
      Future<RecordMetadata> receipt =
          producer.send(
              new ProducerRecord<>(message.topic(), message.key(), message.value().toArray()));
      receipts.add(receipt);
      if (receipt.isDone() && !succeeded(receipt)) {
        // Each further message would wait for metadata in vain too.
        break;
      }
    }
    return receipts;
  }

  @Override
  @SuppressWarnings("deprecation") // Kafka 3.9 has no other way.
  public void close() {
    try {
      producer.close(Duration.ZERO);
    } finally {
      consumer.close(Duration.ZERO);
    }
  }

  private static boolean succeeded(Future<RecordMetadata> done) {
    try {
      done.get();
      return true;
    } catch (ExecutionException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  static int countPartitions(Consumer<?, ?> consumer, String topic, Duration timeout) {
    int partitions = consumer.partitionsFor(topic, timeout).size();
    if (partitions == 0) {
      throw new ZephException(
          "the topic " + topic + " does not exist: create it, or start the transformer first",
          new UnknownTopicOrPartitionException());
    }
    return partitions;
  }
}
