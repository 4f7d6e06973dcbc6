package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.kafka.KafkaFailures;
import io.zeph.shared.internal.kafka.UnsafeSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What must hold before a transformer opens its first store. An application that embeds it can
 * change any property until it starts, so only then are they known. It is thread-safe.
 */
public final class Startup {
  private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

  private final ServiceContext service;
  private final Map<String, Object> kafka;
  private @Nullable Duration tombstoneLife;
  private @Nullable String claimed;

  public Startup(ServiceContext service, Map<String, Object> kafka) {
    this.service = service;
    this.kafka = kafka;
  }

  /** Refuses an application id that is not the deployment's, and writes nothing. */
  public void verify(String applicationId) {
    try (TopicSetup setup = new TopicSetup(service.topics(), kafka)) {
      new ApplicationClaim(setup, kafka, applicationId).verify();
    }
  }

  /** Makes a new deployment this application's, and refuses one that is another's. */
  public synchronized void claim(String applicationId) {
    if (!applicationId.equals(claimed)) {
      try (TopicSetup setup = new TopicSetup(service.topics(), kafka)) {
        new ApplicationClaim(setup, kafka, applicationId).make();
      }
      claimed = applicationId;
    }
  }

  /** Returns how long the changelogs have kept their tombstones. */
  synchronized Duration admitTask(Map<String, Object> properties) {
    UnsafeSettings.refuse(properties);
    if (properties.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG) == null) {
      throw new InvalidInputException(
          "the transformer needs exactly-once processing: start it with its streamsProperties()");
    }
    String id = String.valueOf(properties.get(StreamsConfig.APPLICATION_ID_CONFIG));
    try {
      claim(id);
      if (tombstoneLife == null) {
        tombstoneLife = repairTopics(id);
      }
      return tombstoneLife;
    } catch (ZephException e) {
      // Kafka Streams tries a task again after a timeout.
      throw KafkaFailures.isPassing(e) ? new TimeoutException(e.getMessage(), e) : e;
    }
  }

  private Duration repairTopics(String id) {
    try (TopicSetup setup = new TopicSetup(service.topics(), kafka)) {
      TopicRepair repair = new TopicRepair(setup);
      List<String> changelogs =
          Wiring.STORES.stream().map(store -> TopicLayout.changelog(id, store)).toList();
      Duration before = repair.tombstoneLife(changelogs);
      report(repair.run(id, service.partitions()));
      Duration after = repair.tombstoneLife(changelogs);
      return before.compareTo(after) < 0 ? before : after;
    }
  }

  static void report(TopicRepair.Outcome outcome) {
    outcome.changes().forEach(change -> LOG.info("The transformer has {}", change));
    if (!outcome.faults().isEmpty()) {
      LOG.warn(
          "Kafka may drop unread messages or keep erased ones, until a Kafka administrator runs"
              + " `zeph topics create` and grants the ACLs of `zeph topics acls`. The transformer"
              + " {}",
          String.join("; ", outcome.faults()));
    }
  }
}
