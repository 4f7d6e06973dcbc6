package io.zeph.party.internal.kafka;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.journal.JournalLog;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The journal topic. A ledger's records lie in one partition, under its id. Not thread-safe. */
final class KafkaJournal implements JournalLog, AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Consumer<byte[], byte[]> consumer;
  private final Brokers brokers;
  private final String topic;
  private final int partitions;

  /**
   * Records that the producer is still trying to send. Sending them again would only add copies.
   */
  private final Map<Bytes, Future<RecordMetadata>> inFlight = new HashMap<>();

  private KafkaJournal(Consumer<byte[], byte[]> consumer, Brokers brokers, String topic) {
    this.consumer = consumer;
    this.brokers = brokers;
    this.topic = topic;
    this.partitions = Brokers.countPartitions(consumer, topic, brokers.timeout());
  }

  /** It writes with the producer of the given clients, and reads with a consumer of its own. */
  static KafkaJournal connect(Map<String, Object> properties, Topics topics, Brokers brokers) {
    Map<String, Object> settings = new HashMap<>(PartyClients.consumer(properties));
    // Entries are in no transaction, and must not wait behind a stranger's.
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    settings.computeIfPresent(ConsumerConfig.CLIENT_ID_CONFIG, (key, id) -> id + "-journal");
    Consumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    try {
      return new KafkaJournal(consumer, brokers, topics.journal());
    } catch (RuntimeException e) {
      consumer.close();
      throw brokers.failures().explain(e);
    }
  }

  @Override
  public long append(String ledger, List<Bytes> records) {
    int partition = partitionOf(ledger).partition();
    try {
      List<Future<RecordMetadata>> receipts = new ArrayList<>();
      for (Bytes record : records) {
        Future<RecordMetadata> receipt =
            inFlight.computeIfAbsent(
                record,
                value ->
                    brokers
                        .producer()
                        .send(new ProducerRecord<>(topic, partition, ledger, value.toArray())));
        receipts.add(receipt);
        if (receipt.isDone()) {
          // After a failure, each further record would wait for metadata in vain too.
          receipt.get();
        }
      }
      long offset = -1;
      for (Future<RecordMetadata> receipt : receipts) {
        offset = receipt.get(brokers.timeout().toMillis(), TimeUnit.MILLISECONDS).offset();
      }
      inFlight.clear();
      return offset;
    } catch (ExecutionException e) {
      inFlight.clear();
      throw brokers.failures().explain(e);
    } catch (TimeoutException e) {
      throw brokers.failures().explain(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public long end(String ledger) {
    TopicPartition partition = partitionOf(ledger);
    try {
      return Objects.requireNonNull(
          consumer.endOffsets(Set.of(partition), brokers.timeout()).get(partition));
    } catch (KafkaException e) {
      throw brokers.failures().explain(e);
    }
  }

  @Override
  public void read(String ledger, long from, long until, Reader reader) {
    TopicPartition partition = partitionOf(ledger);
    byte[] key = Bytes.utf8(ledger).toArray();
    try {
      consumer.assign(Set.of(partition));
      consumer.seek(partition, from);
      long heardAt = System.nanoTime();
      for (long at = from; at < until; ) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
          if (record.offset() < until
              && Arrays.equals(record.key(), key)
              && record.value() != null) {
            reader.accept(record.offset(), record.value());
          }
        }
        long before = at;
        at = consumer.position(partition, brokers.timeout());
        if (at != before) {
          heardAt = System.nanoTime();
        } else if (System.nanoTime() - heardAt > brokers.timeout().toNanos()) {
          throw brokers.failures().explain(new TimeoutException());
        }
      }
    } catch (KafkaException e) {
      throw brokers.failures().explain(e);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Kafka 3.9 has no other way.
  public void close() {
    consumer.close(Duration.ZERO);
  }

  private TopicPartition partitionOf(String ledger) {
    return new TopicPartition(topic, Topics.requestPartition(Bytes.fromHex(ledger), partitions));
  }
}
