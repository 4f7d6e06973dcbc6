package io.zeph.tests.world;

import io.zeph.server.internal.kafka.TopicLayout;
import io.zeph.server.internal.kafka.TopicSpec;
import io.zeph.server.internal.runtime.Partitions;
import io.zeph.shared.internal.message.Topics;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Kafka in memory: the committed messages of each partition of a deployment's topics. */
public final class Logs {
  @SuppressWarnings("ArrayRecordComponent") // Bytes in transit, never compared.
  public record Message(String topic, Integer partition, String key, byte[] value) {}

  private final Map<String, List<List<Message>>> topics = new LinkedHashMap<>();

  public Logs(Topics names, int partitions) {
    Partitions counts = new Partitions(partitions, partitions, partitions);
    for (TopicSpec spec : new TopicLayout(names, Map.of()).specs(counts)) {
      topics.put(
          spec.name(),
          Stream.<List<Message>>generate(ArrayList::new).limit(spec.partitions()).toList());
    }
  }

  public void append(String topic, String key, byte[] value) {
    append(new Message(topic, null, key, value));
  }

  /** A message without a partition goes where Kafka's Java producer would put it. */
  public void append(Message message) {
    if (message.value() != null && message.value().length > Topics.MAX_MESSAGE_BYTES + 100_000) {
      throw new AssertionError("a broker would refuse a message this large on " + message.topic());
    }
    List<List<Message>> partitions = topics.get(message.topic());
    int partition =
        message.partition() != null
            ? message.partition()
            : Partitions.ofKey(message.key(), partitions.size());
    partitions.get(partition).add(message);
  }

  public List<Message> partition(String topic, int partition) {
    return topics.get(topic).get(partition);
  }

  public int partitions(String topic) {
    return topics.get(topic).size();
  }

  public List<Message> of(String topic) {
    return topics.get(topic).stream().flatMap(List::stream).toList();
  }

  public List<Message> all() {
    return topics.keySet().stream().flatMap(topic -> of(topic).stream()).toList();
  }
}
