package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.reader.HistoryTransport;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.kafka.ClientSettings;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/**
 * Writes a request to the records topic, and waits for its answer in the same partition's number.
 */
public final class KafkaExchange implements HistoryTransport {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final int CONNECT_MILLIS = 8000;
  private static final Map<String, Object> CONSUMER_DEFAULTS =
      Map.of(
          ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
          20,
          ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
          CONNECT_MILLIS);
  private static final Map<String, Object> PRODUCER_DEFAULTS =
      Map.of(
          ProducerConfig.LINGER_MS_CONFIG, 0, ProducerConfig.MAX_BLOCK_MS_CONFIG, CONNECT_MILLIS);

  private final Map<String, Object> properties;
  private final Topics topics;
  private final KafkaConsumer<String, byte[]> consumer;
  private final KafkaProducer<String, byte[]> producer;

  public KafkaExchange(Map<String, ?> given, Topics topics) {
    this.properties = Map.copyOf(given);
    this.topics = topics;
    ClientSettings.requireUsable(given);
    KafkaConsumer<String, byte[]> opened = null;
    try {
      opened =
          new KafkaConsumer<>(
              ClientSettings.consumer(properties, CONSUMER_DEFAULTS),
              new StringDeserializer(),
              new ByteArrayDeserializer());
      consumer = opened;
      producer =
          new KafkaProducer<>(
              ClientSettings.producer(properties, PRODUCER_DEFAULTS),
              new StringSerializer(),
              new ByteArraySerializer());
    } catch (KafkaException e) {
      Utils.closeQuietly(opened, "the consumer of answers");
      throw KafkaFailures.explain(e, properties);
    }
  }

  @Override
  public synchronized List<byte[]> exchange(byte[] request) {
    SealedRequest sealed = SealedRequest.FORMAT.decode(request);
    try {
      List<TopicPartition> partitions = partitionsOf(sealed.stream());
      consumer.assign(partitions);
      consumer.endOffsets(partitions).forEach(consumer::seek);
      for (TopicPartition each : partitions) {
        producer
            .send(
                new ProducerRecord<>(topics.records(), each.partition(), sealed.stream(), request))
            .get();
      }
      return await(sealed.id().hex(), partitions.size());
    } catch (KafkaException | ExecutionException e) {
      throw KafkaFailures.explain(e, properties);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Kafka", e);
    }
  }

  @Override
  @SuppressWarnings("deprecation") // Kafka 3.9 has no other way.
  public synchronized void close() {
    try {
      producer.close(Duration.ZERO);
    } finally {
      consumer.close(Duration.ZERO);
    }
  }

  private List<TopicPartition> partitionsOf(String stream) {
    int count = countPartitions(topics.answers());
    // The producer would have a broker create the topic.
    countPartitions(topics.records());
    IntStream numbers =
        stream.isEmpty()
            ? IntStream.range(0, count)
            : IntStream.of(BuiltInPartitioner.partitionForKey(Bytes.utf8(stream).toArray(), count));
    return numbers.mapToObj(number -> new TopicPartition(topics.answers(), number)).toList();
  }

  private int countPartitions(String topic) {
    int count = consumer.partitionsFor(topic).size();
    if (count == 0) {
      throw new ZephException(
          "the topic " + topic + " does not exist: check the deployment's name");
    }
    return count;
  }

  private List<byte[]> await(String id, int expected) {
    Map<Integer, byte[]> answers = new TreeMap<>();
    for (long start = System.nanoTime(); answers.size() < expected; ) {
      if (System.nanoTime() - start > TIMEOUT.toNanos()) {
        throw new ZephException("no transformer has answered: it is down or far behind");
      }
      for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
        if (id.equals(record.key()) && record.value() != null) {
          answers.putIfAbsent(record.partition(), record.value());
        }
      }
    }
    return List.copyOf(answers.values());
  }
}
