package io.zeph.server.internal.kafka;

import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.StreamsConfig;

/**
 * Names an instance after its state directory, unless the operator has named it. Without a name,
 * one that restarts after a crash would wait for its old session to expire.
 */
public final class InstanceName {
  private static final String KEY = ConsumerConfig.GROUP_INSTANCE_ID_CONFIG;

  private InstanceName() {}

  public static void addTo(Properties properties, Path stateDirectory) {
    if (properties.keySet().stream().noneMatch(key -> key.toString().endsWith(KEY))) {
      properties.put(StreamsConfig.mainConsumerPrefix(KEY), of(stateDirectory));
    }
  }

  private static String of(Path stateDirectory) {
    Path file = stateDirectory.resolve("instance");
    try {
      String name = Files.exists(file) ? Files.readString(file).strip() : "";
      if (name.isEmpty()) {
        name = UUID.randomUUID().toString();
        Files.createDirectories(stateDirectory);
        Files.writeString(file, name + "\n");
      }
      return name;
    } catch (IOException e) {
      throw new ZephException("cannot use the state directory " + stateDirectory + ": " + e, e);
    }
  }
}
