import io.zeph.producer.ProducerGroup;
import io.zeph.producer.ZephProducer;
import io.zeph.shared.internal.message.Token;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Plays the devices of failover.py, and watches what controllers send.
 *
 * <pre>
 * send KAFKA CREDENTIALS START SECONDS   a reading of each device in each window, until it is stopped
 * tokens KAFKA                           prints the window and the bytes of every token that was sent
 * </pre>
 */
public final class Load {
  private Load() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("send")) {
      send(args[1], Path.of(args[2]), Long.parseLong(args[3]), Long.parseLong(args[4]));
    } else {
      printTokens(args[1]);
    }
  }

  private static void send(String kafka, Path credentials, long start, long seconds)
      throws Exception {
    try (ProducerGroup group =
        ZephProducer.builder(Path.of("devices")).bootstrapServers(kafka).eventTime().openGroup()) {
      List<ZephProducer> meters =
          Files.readAllLines(credentials).stream().map(group::open).toList();
      for (int window = 0; ; window++) {
        Instant from = Instant.ofEpochSecond(start + window * seconds);
        Instant until = from.plusSeconds(seconds);
        Thread.sleep(Math.max(0, Duration.between(Instant.now(), until).toMillis()));
        for (int home = 0; home < meters.size(); home++) {
          meters.get(home).send(from, Map.of("watts", (home * 31 + window * window) % 5000));
          meters.get(home).advanceTo(until);
        }
        group.flush().get();
      }
    }
  }

  private static void printTokens(String kafka) {
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", kafka),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor("zeph.replies").stream()
              .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
          if (Token.FORMAT.matches(record.value())) {
            long window = Token.FORMAT.decodeTagged(record.value()).windowStart() / 1000;
            System.out.println(window + " " + Base64.getEncoder().encodeToString(record.value()));
          }
        }
      }
    }
  }
}
