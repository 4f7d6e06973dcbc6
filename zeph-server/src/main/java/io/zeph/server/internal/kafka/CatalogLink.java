package io.zeph.server.internal.kafka;

import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.Entry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.planner.Admission;
import io.zeph.server.internal.runtime.Service;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Follows the catalog topic and sends commands to the policy manager. It is not thread-safe. */
public final class CatalogLink implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Map<String, Object> kafka;
  private final Topics topics;
  private final InternalChannel channel;
  private final TopicPartition partition;
  private final Catalog catalog = new Catalog();
  private final KafkaConsumer<String, byte[]> consumer;
  private final KafkaProducer<String, byte[]> producer;

  public CatalogLink(Map<String, Object> kafka, Service service) {
    this.kafka = kafka;
    topics = service.topics();
    channel = new InternalChannel(service);
    partition = new TopicPartition(topics.catalog(), 0);
    consumer =
        new KafkaConsumer<>(
            ClientSettings.reader(kafka), new StringDeserializer(), new ByteArrayDeserializer());
    producer =
        new KafkaProducer<>(
            ClientSettings.producer(kafka), new StringSerializer(), new ByteArraySerializer());
    consumer.assign(List.of(partition));
  }

  /** The catalog, with everything that was committed before this call. */
  public Catalog current() {
    try {
      long end = Objects.requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      while (consumer.position(partition) < end) {
        if (!poll().isEmpty()) {
          deadline = System.nanoTime() + PATIENCE.toNanos();
        } else if (System.nanoTime() - deadline > 0) {
          throw new ZephException("cannot read the topic " + topics.catalog() + " to its end");
        }
      }
      return catalog;
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, kafka);
    }
  }

  /** Sends a command, and returns the policy manager's message or throws its refusal. */
  public String submit(Function<String, Command> withId) {
    String id = UUID.randomUUID().toString();
    byte[] command = channel.seal(withId.apply(id));
    if (command.length > Admission.MAX_PART_BYTES) {
      throw new InvalidInputException(
          "a query and its schema may have " + Admission.MAX_PART_BYTES + " bytes together");
    }
    try {
      producer.send(new ProducerRecord<>(topics.commands(), 0, "", command)).get();
      for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE.toNanos(); ) {
        for (Entry entry : poll()) {
          if (entry instanceof Entry.Outcome outcome && outcome.command().equals(id)) {
            return messageOf(outcome);
          }
        }
      }
    } catch (KafkaException | ExecutionException e) {
      throw KafkaFailures.explain(e, kafka);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Kafka", e);
    }
    throw new ZephException(
        "no transformer has answered; the command stays queued, and runs when one is up");
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    consumer.close();
  }

  private static String messageOf(Entry.Outcome outcome) {
    return switch (outcome.verdict()) {
      case DONE -> outcome.message();
      case INVALID -> throw new InvalidInputException(outcome.message());
      case REFUSED -> throw new PolicyRefusedException(outcome.message());
    };
  }

  private List<Entry> poll() {
    List<Entry> entries = new ArrayList<>();
    for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
      if (record.value() == null) {
        catalog.remove(String.valueOf(record.key()));
      } else {
        Entry entry = Entry.FORMAT.decode(record.value());
        catalog.apply(entry);
        entries.add(entry);
      }
    }
    return entries;
  }
}
