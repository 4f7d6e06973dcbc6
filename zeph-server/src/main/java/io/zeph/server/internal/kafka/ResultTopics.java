package io.zeph.server.internal.kafka;

import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows which topics can take rows, and creates one again that was deleted. A row for any other
 * would hold up its whole transaction, and so every query. It is thread-safe.
 */
final class ResultTopics {
  private static final Logger LOG = LoggerFactory.getLogger(ResultTopics.class);
  private static final Duration FRESH = Duration.ofSeconds(1);

  /** Longer than a write can be under way. */
  private static final Duration IN_USE = Duration.ofMinutes(2);

  private record Status(long askedAt, Uuid id, @Nullable String fault) {}

  private final TopicSetup setup;
  private final Map<String, Status> known = new ConcurrentHashMap<>();

  ResultTopics(TopicSetup setup) {
    this.setup = setup;
  }

  boolean takesRows(String topic) {
    long now = System.nanoTime();
    Status status = known.get(topic);
    if (status == null || now - status.askedAt() > FRESH.toNanos()) {
      status = check(topic, now);
    }
    return status.fault() == null;
  }

  /** For a topic that went between its check and the write. Returns a fault that remains. */
  Optional<String> checkAgain() {
    long now = System.nanoTime();
    String fault = null;
    for (Map.Entry<String, Status> each : Map.copyOf(known).entrySet()) {
      long askedAt = each.getValue().askedAt();
      if (now - askedAt < IN_USE.toNanos()) {
        String found = check(each.getKey(), askedAt).fault();
        fault = found == null ? fault : found;
      }
    }
    return Optional.ofNullable(fault);
  }

  private Status check(String topic, long askedAt) {
    Status last = known.getOrDefault(topic, new Status(askedAt, Uuid.ZERO_UUID, null));
    Status status;
    try {
      TopicSetup.ResultTopic found = setup.ensureResultTopic(topic);
      boolean replaced = !last.id().equals(Uuid.ZERO_UUID) && !last.id().equals(found.id());
      if (found.created() || replaced) {
        LOG.warn("The topic {} was deleted with its rows. A new one takes those to come.", topic);
      }
      if (replaced && !found.created() && topic.startsWith(setup.layout().topics().results())) {
        // A broker that creates topics by itself has given it its own retention.
        Startup.report(new TopicRepair(setup).run(List.of(setup.layout().rows(topic))));
      }
      status = new Status(askedAt, found.id(), null);
    } catch (ZephException e) {
      status = new Status(askedAt, last.id(), e.getMessage());
      if (last.fault() == null && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Rows wait in the transformer until {} takes them: {}", topic, e.getMessage());
      }
    }
    known.put(topic, status);
    return status;
  }
}
