package io.zeph.cli.internal.deployment;

import io.zeph.server.internal.kafka.ServerClients;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Follows the committed messages of a topic, outside any group. Not thread-safe. */
public final class TopicReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);

  private final Map<String, Object> kafka;
  private final String topic;
  private final KafkaConsumer<String, byte[]> consumer;

  private TopicReader(Map<String, Object> kafka, String topic) {
    this.kafka = kafka;
    this.topic = topic;
    Map<String, Object> settings = new HashMap<>(ServerClients.reader(kafka));
    settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000);
    consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer());
  }

  public static TopicReader fromStart(Map<String, Object> kafka, String topic) {
    return new TopicReader(kafka, topic);
  }

  /** Skips what the topic holds now. It need not exist yet. */
  public static TopicReader fromNow(Map<String, Object> kafka, String topic) {
    TopicReader reader = new TopicReader(kafka, topic);
    try {
      reader.consumer.endOffsets(reader.assign()).forEach(reader.consumer::seek);
      return reader;
    } catch (KafkaException e) {
      reader.close();
      throw KafkaFailures.explain(e, kafka);
    }
  }

  /** The next values with this key, or none after a short wait. */
  public List<byte[]> poll(String key) {
    List<byte[]> values = new ArrayList<>();
    try {
      if (!consumer.assignment().isEmpty() || !assign().isEmpty()) {
        for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
          if (key.equals(record.key()) && record.value() != null) {
            values.add(record.value());
          }
        }
      }
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, kafka);
    }
    return values;
  }

  /** Whether it has read all that is committed now. */
  public boolean isAtEnd() {
    try {
      Collection<TopicPartition> partitions =
          consumer.assignment().isEmpty() ? assign() : consumer.assignment();
      return consumer.endOffsets(partitions).entrySet().stream()
          .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, kafka);
    }
  }

  @Override
  public void close() {
    consumer.close();
  }

  private List<TopicPartition> assign() {
    List<TopicPartition> partitions = new ArrayList<>();
    for (PartitionInfo info : consumer.partitionsFor(topic)) {
      partitions.add(new TopicPartition(topic, info.partition()));
    }
    consumer.assign(partitions);
    return partitions;
  }
}
