package io.zeph.cli.internal.function;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.proved.ProofReceipt;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Saves a deployment's receipts as files, one for each stream, function and window.
 *
 * @param kafka the properties of a client that may read the topic
 */
public record ReceiptTopic(Map<String, ?> kafka, Topics topics) {
  private static final Duration POLL = Duration.ofMillis(100);

  /** Outlasts a transaction of the transformer. */
  private static final Duration STALL = Duration.ofSeconds(90);

  private static final int MAX_STREAM_CHARS = 64;
  private static final int KEY_BYTES = 8;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** How many files were written, and how many messages were no receipts. */
  public record Saved(int receipts, int unreadable) {}

  /** Reads all that the topic holds now. It verifies nothing. */
  public Saved save(Predicate<String> streams, Path folder) {
    TopicPartition partition = new TopicPartition(topics.receipts(), 0);
    Set<Path> files = new HashSet<>();
    int unreadable = 0;
    try (KafkaConsumer<byte[], byte[]> consumer = connect("read_committed")) {
      long end = endOf(partition);
      consumer.assign(List.of(partition));
      consumer.seekToBeginning(List.of(partition));
      long moved = System.nanoTime();
      for (long at; (at = consumer.position(partition)) < end; ) {
        for (ConsumerRecord<byte[], byte[]> message : consumer.poll(POLL)) {
          byte[] bytes = message.value();
          ProofReceipt receipt =
              bytes == null ? null : ProofReceipt.FORMAT.tryDecode(bytes).orElse(null);
          if (receipt == null) {
            unreadable += bytes == null ? 0 : 1;
          } else if (streams.test(receipt.period().stream())) {
            Path file = folder.resolve(nameOf(receipt));
            SmallFiles.replace(file, new ByteArrayInputStream(bytes), SmallFiles.Readers.OWNER);
            files.add(file);
          }
        }
        moved = consumer.position(partition) > at ? System.nanoTime() : moved;
        if (System.nanoTime() - moved > STALL.toNanos()) {
          throw new ZephException(
              "cannot read " + topics.receipts() + " to its end; run this again");
        }
      }
    } catch (KafkaException e) {
      throw KafkaFailures.of(kafka).onTopic(topics.receipts()).explain(e);
    }
    return new Saved(files.size(), unreadable);
  }

  /** The stream's id is only a hint in it, since an id can hold anything. */
  private static String nameOf(ProofReceipt receipt) {
    String stream = receipt.period().stream().replaceAll("[^A-Za-z0-9_-]|^-", "_");
    return "%s-%s-%s.receipt"
        .formatted(
            stream.substring(0, Math.min(stream.length(), MAX_STREAM_CHARS)),
            TIME.format(Instant.ofEpochMilli(receipt.period().window().start())),
            Hashes.sha256("zeph/v2/receipt-file", Bytes.utf8(receipt.key()).toArray())
                .prefix(KEY_BYTES)
                .hex());
  }

  /** Includes open transactions, since a row's commit can show before that of its receipt. */
  private long endOf(TopicPartition partition) {
    try (KafkaConsumer<byte[], byte[]> consumer = connect("read_uncommitted")) {
      if (consumer.partitionsFor(partition.topic()).isEmpty()) {
        throw new UnknownTopicOrPartitionException();
      }
      return Objects.requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }
  }

  private KafkaConsumer<byte[], byte[]> connect(String isolation) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 30_000);
    settings.putAll(kafka);
    settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation);
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }
}
