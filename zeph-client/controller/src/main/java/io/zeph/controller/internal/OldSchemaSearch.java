package io.zeph.controller.internal;

import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.kafka.PartyClients;
import io.zeph.party.internal.runtime.PartySettings;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.OldSchemas;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Looks back through the requests topic for the transformer's latest {@link OldSchemas}. */
public final class OldSchemaSearch {
  private static final int FIRST_STEP = 1_000;

  private final PartySettings settings;
  private final Map<String, Object> kafka;
  private final Duration timeout;
  private final TopicPartition partition;

  public OldSchemaSearch(PartySettings settings, Map<String, Object> kafka, Duration timeout) {
    this.settings = settings;
    this.kafka = kafka;
    this.timeout = timeout;
    this.partition = new TopicPartition(settings.topics().requests(), OldSchemas.PARTITION);
  }

  /** Whether the deployment stored a schema of this name under 0.1.0's defaults. */
  public boolean isOld(String schema) {
    if (!settings.trust().mayHaveOldSchemas()) {
      return false;
    }
    try (Consumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            PartyClients.consumer(kafka),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      List<TopicPartition> only = List.of(partition);
      consumer.assign(only);
      long first = Objects.requireNonNull(consumer.beginningOffsets(only, timeout).get(partition));
      long until = Objects.requireNonNull(consumer.endOffsets(only, timeout).get(partition));
      for (long step = FIRST_STEP; until > first; until -= step, step *= 2) {
        Optional<OldSchemas> note = find(consumer, Math.max(first, until - step), until);
        if (note.isPresent()) {
          return note.get().names().contains(schema);
        }
      }
      return false;
    } catch (KafkaException e) {
      throw KafkaFailures.of(kafka).explain(e);
    }
  }

  private Optional<OldSchemas> find(Consumer<byte[], byte[]> consumer, long from, long until) {
    Optional<OldSchemas> last = Optional.empty();
    consumer.seek(partition, from);
    long at = from;
    long progressedAt = System.nanoTime();
    while (at < until) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
        Optional<OldSchemas> note = Optional.ofNullable(record.value()).flatMap(this::authentic);
        last = note.isPresent() ? note : last;
      }
      long next = consumer.position(partition, timeout);
      if (next > at) {
        at = next;
        progressedAt = System.nanoTime();
      } else if (System.nanoTime() - progressedAt > timeout.toNanos()) {
        throw new ZephException(
            "cannot read "
                + partition.topic()
                + " to see whether the deployment has stored this schema");
      }
    }
    return last;
  }

  private Optional<OldSchemas> authentic(byte[] message) {
    return Optional.of(message)
        .filter(OldSchemas.FORMAT::matches)
        .flatMap(OldSchemas.FORMAT::tryDecode)
        .filter(
            note ->
                note.isSignedBy(
                    Trust.parseUnverified(settings.serviceCertificate()).keys(),
                    settings.topics()));
  }
}
