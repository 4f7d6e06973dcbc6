package io.zeph.server.internal.kafka;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Binds a deployment to one Kafka Streams application. Another would have stores and offsets of its
 * own, and write every row again.
 */
final class ApplicationClaim {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /** The first claim in the catalog, or else whether a transformer has written to it. */
  private record Finding(@Nullable String holder, boolean used) {}

  private final TopicSetup setup;
  private final Map<String, Object> kafka;
  private final String id;
  private final TopicPartition catalog;

  ApplicationClaim(TopicSetup setup, Map<String, Object> kafka, String id) {
    this.setup = setup;
    this.kafka = kafka;
    this.id = id;
    this.catalog = new TopicPartition(setup.layout().topics().catalog(), 0);
  }

  void make() {
    if (!verify()) {
      write(new CatalogEntry.Application(id, UUID.randomUUID().toString()));
      // Another application may have been quicker.
      verify();
    }
  }

  /** Throws if the deployment is another's, and returns whether its id is stored. */
  boolean verify() {
    Finding found = readCatalog();
    String holder = found.holder();
    if (holder != null && !holder.equals(id)) {
      throw refusal("the application.id " + holder);
    }
    if (holder == null && found.used()) {
      // Release 0.1.0 stored no id, but only its application has the policy manager's state.
      List<String> candidates = idsWithState();
      if (!candidates.contains(id)) {
        throw refusal(
            candidates.isEmpty()
                ? "the application.id that it first ran under"
                : "the application.id " + String.join(" or ", candidates));
      }
    }
    return holder != null;
  }

  private InvalidInputException refusal(String holder) {
    return new InvalidInputException(
        ("the deployment %s belongs to %s, and under %s it would write rows twice: set that"
                + " application.id, or name another deployment")
            .formatted(setup.layout().topics().deployment(), holder, id));
  }

  private List<String> idsWithState() {
    AdminLink link = setup.kafka();
    String suffix = TopicLayout.changelog("", Wiring.MANAGER);
    String own = ServerClients.applicationId(setup.layout().topics().deployment());
    return link.await(link.admin().listTopics().names()).stream()
        .filter(topic -> topic.endsWith(suffix) && holdsRecords(topic))
        .map(topic -> topic.substring(0, topic.length() - suffix.length()))
        // Those of other deployments on the cluster go by those deployments' names.
        .filter(
            each ->
                each.equals(own)
                    || each.equals(id)
                    || !each.endsWith(ServerClients.applicationId("")))
        .sorted()
        .toList();
  }

  private boolean holdsRecords(String topic) {
    AdminLink link = setup.kafka();
    TopicPartition only = new TopicPartition(topic, 0);
    return link.await(
                link.admin().listOffsets(Map.of(only, OffsetSpec.latest())).partitionResult(only))
            .offset()
        > 0;
  }

  private Finding readCatalog() {
    Map<String, Object> settings = ServerClients.reader(kafka);
    // No claim is in a transaction, and one that a crash left open must not hide it.
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    try (KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(catalog));
      long end = Objects.requireNonNull(consumer.endOffsets(List.of(catalog)).get(catalog));
      boolean used = false;
      long heardAt = System.nanoTime();
      while (consumer.position(catalog) < end) {
        for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
          heardAt = System.nanoTime();
          used |= record.value() != null;
          if (record.value() != null
              && String.valueOf(record.key()).startsWith(CatalogEntry.Application.PREFIX)
              && CatalogEntry.FORMAT.decode(record.value())
                  instanceof CatalogEntry.Application claim) {
            return new Finding(claim.id(), true);
          }
        }
        if (System.nanoTime() - heardAt > TIMEOUT.toNanos()) {
          throw new ZephException(
              "cannot read the topic " + catalog.topic() + " to its end", new TimeoutException());
        }
      }
      return new Finding(null, used);
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, kafka);
    }
  }

  private void write(CatalogEntry claim) {
    try (KafkaProducer<String, byte[]> producer =
        new KafkaProducer<>(
            ServerClients.producer(kafka), new StringSerializer(), new ByteArraySerializer())) {
      byte[] value = CatalogEntry.FORMAT.encode(claim);
      setup
          .kafka()
          .await(producer.send(new ProducerRecord<>(catalog.topic(), 0, claim.key(), value)));
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, kafka);
    }
  }
}
