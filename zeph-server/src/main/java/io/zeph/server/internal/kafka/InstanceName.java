package io.zeph.server.internal.kafka;

import io.zeph.shared.ZephException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.StreamsConfig;

/**
 * An instance's lasting name in its consumer group, with which a restart needs no rebalance. Its
 * random part keeps any two live instances apart, which under one name would fence each other.
 *
 * @param place outlives the state directory: the operator's name for the instance, or else one made
 *     from the host's name and the directory's path
 * @param directory random, and kept in the state directory
 * @param isNew whether the directory had no name yet
 */
public record InstanceName(String place, String directory, boolean isNew) {
  private static final String KEY = ConsumerConfig.GROUP_INSTANCE_ID_CONFIG;

  /** In the order in which Kafka Streams prefers them. */
  private static final List<String> KEYS =
      List.of(StreamsConfig.mainConsumerPrefix(KEY), StreamsConfig.consumerPrefix(KEY), KEY);

  private static final Pattern RANDOM = Pattern.compile("[0-9a-f-]{36}");

  /** Kafka Streams appends the thread's number. */
  private static final Pattern MEMBER = Pattern.compile("(.+)\\.(" + RANDOM + ")-\\d+");

  /** Finds or makes the name, and sets it in the properties of Kafka Streams. */
  public static InstanceName addTo(Properties properties) {
    // Beside Kafka Streams' process id, so that the two are lost together.
    Path folder =
        Path.of(
            String.valueOf(properties.get(StreamsConfig.STATE_DIR_CONFIG)),
            String.valueOf(properties.get(StreamsConfig.APPLICATION_ID_CONFIG)));
    String place =
        KEYS.stream()
            .flatMap(key -> Stream.ofNullable(properties.get(key)))
            .findFirst()
            .map(Object::toString)
            .orElseGet(() -> placeOf(folder));
    InstanceName name = in(folder, place);
    properties.put(KEYS.get(0), place + "." + name.directory());
    return name;
  }

  /** Whether a member of the group is one of this instance's threads. */
  boolean owns(String member) {
    return member.startsWith(place + "." + directory + "-");
  }

  /** Whether a member ran here before the directory was wiped, or had this directory elsewhere. */
  boolean succeeds(String member) {
    Matcher parts = MEMBER.matcher(member);
    return parts.matches()
        && !owns(member)
        && ((isNew && parts.group(1).equals(place)) || parts.group(2).equals(directory));
  }

  private static InstanceName in(Path folder, String place) {
    Path file = folder.resolve("instance");
    try {
      String stored =
          Files.exists(file) ? Files.readString(file, StandardCharsets.ISO_8859_1).strip() : "";
      if (RANDOM.matcher(stored).matches()) {
        return new InstanceName(place, stored, false);
      }
      String made = UUID.randomUUID().toString();
      Files.createDirectories(folder);
      Files.writeString(file, made + "\n");
      return new InstanceName(place, made, true);
    } catch (IOException e) {
      throw new ZephException("cannot use the state directory " + folder.getParent() + ": " + e, e);
    }
  }

  private static String placeOf(Path folder) {
    try {
      String place = InetAddress.getLocalHost().getHostName() + ":" + folder.toAbsolutePath();
      return UUID.nameUUIDFromBytes(place.getBytes(StandardCharsets.UTF_8)).toString();
    } catch (UnknownHostException e) {
      // The path alone may be that of every instance.
      return UUID.randomUUID().toString();
    }
  }
}
