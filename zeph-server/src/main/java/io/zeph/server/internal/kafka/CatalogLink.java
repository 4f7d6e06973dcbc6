package io.zeph.server.internal.kafka;

import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.InternalChannel;
import io.zeph.server.internal.planner.LaunchCheck;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Stamp;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.revocation.Assembly;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Follows the catalog topic and sends commands to the policy manager. It is thread-safe, and no
 * caller holds up the others for longer than a look-up or a poll.
 */
public final class CatalogLink implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  /**
   * A reader that has polled within this time is current, and need not ask the broker how long
   * tombstones live.
   */
  private static final Duration SHORTEST_TOMBSTONE_LIFE = Duration.ofSeconds(1);

  private final Map<String, Object> kafka;
  private final ServiceContext service;
  private final Assembly revocations = new Assembly();
  private final Topics topics;
  private final InternalChannel channel;
  private final TopicPartition partition;
  private final TopicRepair properties;
  private final KafkaConsumer<String, byte[]> consumer;
  private final KafkaProducer<String, byte[]> producer;

  /**
   * Guards the consumer and the catalog. It is fair, since a waiting command asks for it in a loop.
   */
  private final Lock lock = new ReentrantLock(true);

  private final Map<String, CompletableFuture<CatalogEntry.Outcome>> awaited =
      new ConcurrentHashMap<>();
  private Catalog catalog = new Catalog();
  private long currentAt = System.currentTimeMillis();
  private @Nullable Catalog snapshot;

  public CatalogLink(Map<String, Object> kafka, ServiceContext service, TopicRepair properties) {
    this.kafka = kafka;
    this.properties = properties;
    this.service = service;
    topics = service.topics();
    channel = new InternalChannel(service);
    partition = new TopicPartition(topics.catalog(), 0);
    consumer =
        new KafkaConsumer<>(
            ServerClients.reader(kafka), new StringDeserializer(), new ByteArrayDeserializer());
    producer =
        new KafkaProducer<>(
            ServerClients.producer(kafka), new StringSerializer(), new ByteArraySerializer());
    consumer.assign(List.of(partition));
  }

  /**
   * Looks something up in the catalog, with everything that was committed before this call. The
   * look-up must be quick, and keep no view of the catalog.
   */
  public <T> T read(Function<Catalog, T> lookUp) {
    return locked(() -> lookUp.apply(current()));
  }

  /** The same catalog for long work. Callers share one copy until the catalog changes. */
  public Catalog snapshot() {
    return read(
        current -> {
          if (snapshot == null) {
            snapshot = current.snapshot();
          }
          return snapshot;
        });
  }

  private Catalog current() {
    long now = System.currentTimeMillis();
    try {
      long end = Objects.requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
      if (consumer.position(partition) < end && mayHaveMissedDeletions(now)) {
        catalog = new Catalog();
        snapshot = null;
        currentAt = now;
        consumer.seekToBeginning(List.of(partition));
      }
      long deadline = System.nanoTime() + TIMEOUT.toNanos();
      while (consumer.position(partition) < end) {
        if (poll()) {
          deadline = System.nanoTime() + TIMEOUT.toNanos();
        } else if (System.nanoTime() - deadline > 0) {
          throw new ZephException("cannot read the topic " + topics.catalog() + " to its end");
        }
      }
      currentAt = now;
      return catalog;
    } catch (KafkaException e) {
      throw KafkaFailures.explain(e, kafka);
    }
  }

  private boolean mayHaveMissedDeletions(long now) {
    return Stamp.isTooOld(currentAt, now, SHORTEST_TOMBSTONE_LIFE)
        && Stamp.isTooOld(currentAt, now, properties.tombstoneLife(List.of(topics.catalog())));
  }

  /** Sends a command, and returns the policy manager's message or throws its refusal. */
  public String submit(Function<String, Command> withId) {
    String id = UUID.randomUUID().toString();
    byte[] command = channel.seal(withId.apply(id));
    LaunchCheck.requireFits(command);
    locked(this::current);
    CompletableFuture<CatalogEntry.Outcome> outcome = new CompletableFuture<>();
    awaited.put(id, outcome);
    try {
      producer.send(new ProducerRecord<>(topics.commands(), 0, "", command)).get();
      for (long start = System.nanoTime(); System.nanoTime() - start < TIMEOUT.toNanos(); ) {
        if (locked(() -> outcome.isDone() || (poll() && outcome.isDone()))) {
          return messageOf(outcome.get());
        }
      }
    } catch (KafkaException | ExecutionException e) {
      throw KafkaFailures.explain(e, kafka);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ZephException("interrupted while waiting for Kafka", e);
    } finally {
      awaited.remove(id);
    }
    throw new ZephException(
        "no transformer has answered; the command stays queued, and runs when one is up");
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    lock.lock();
    try {
      consumer.close();
    } finally {
      lock.unlock();
    }
  }

  private static String messageOf(CatalogEntry.Outcome outcome) {
    return switch (outcome.verdict()) {
      case DONE -> outcome.message();
      case INVALID -> throw new InvalidInputException(outcome.message());
      case REFUSED -> throw new PolicyRefusedException(outcome.message());
    };
  }

  private <T> T locked(Supplier<T> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }

  /** Returns whether anything arrived. */
  private boolean poll() {
    ConsumerRecords<String, byte[]> records = consumer.poll(POLL);
    for (ConsumerRecord<String, byte[]> record : records) {
      snapshot = null;
      if (record.value() == null) {
        catalog.remove(String.valueOf(record.key()));
      } else {
        accept(CatalogEntry.FORMAT.decode(record.value()));
      }
    }
    return !records.isEmpty();
  }

  private void accept(CatalogEntry entry) {
    catalog.apply(entry);
    if (entry instanceof CatalogEntry.Revocations list) {
      revocations.add(list.part()).flatMap(service::readRevocationList).ifPresent(service::learn);
    }
    if (entry instanceof CatalogEntry.Outcome outcome) {
      Optional.ofNullable(awaited.get(outcome.command())).ifPresent(each -> each.complete(outcome));
    }
  }
}
