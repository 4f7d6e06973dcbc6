package io.zeph.server.internal.kafka;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** A topic as it should be. */
public final class TopicSpec {
  /** With this many copies, a write can wait for two while one broker is away. */
  static final int SAFE_REPLICAS = 3;

  private static final int LEAST_IN_SYNC = 2;

  private final String name;
  private final int partitions;
  private final List<TopicProperty> properties;

  TopicSpec(String name, int partitions, List<TopicProperty> properties) {
    this.name = name;
    this.partitions = partitions;
    this.properties = properties;
  }

  public String name() {
    return name;
  }

  public int partitions() {
    return partitions;
  }

  /** The properties that it is created with on any cluster. */
  public Map<String, String> config() {
    Map<String, String> config = new TreeMap<>();
    properties.forEach(each -> config.put(each.key(), each.value()));
    config.values().removeIf(String::isEmpty);
    return config;
  }

  /** What to set on a topic with these properties and replicas, to make it safe. */
  Map<String, String> changes(Config present, int replicas) {
    Map<String, String> changes = new TreeMap<>();
    for (TopicProperty wanted : properties) {
      ConfigEntry found = present.get(wanted.key());
      if (!wanted.value().isEmpty() && !satisfies(found, wanted)) {
        changes.put(wanted.key(), wanted.value());
      }
    }
    changes.putAll(inSyncChange(present, replicas));
    return changes;
  }

  /** Without it, a write that one broker has acknowledged is lost with that broker. */
  Map<String, String> inSyncChange(Config present, int replicas) {
    String key = TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
    ConfigEntry inSync = present.get(key);
    boolean weak =
        replicas >= SAFE_REPLICAS
            && properties.stream().noneMatch(each -> each.key().equals(key))
            && (inSync == null || Integer.parseInt(inSync.value()) < LEAST_IN_SYNC);
    return weak ? Map.of(key, Integer.toString(LEAST_IN_SYNC)) : Map.of();
  }

  /** A value that a topic inherits from its broker was not chosen for this topic. */
  private static boolean satisfies(@Nullable ConfigEntry found, TopicProperty wanted) {
    if (found == null || found.value() == null) {
      return false;
    }
    return found.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG
        ? wanted.tolerates().test(found.value())
        : found.value().equals(wanted.value());
  }
}
