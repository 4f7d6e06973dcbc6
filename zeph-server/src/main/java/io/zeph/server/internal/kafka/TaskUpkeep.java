package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.Effects;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Stamp;
import io.zeph.server.internal.runtime.Store;
import io.zeph.shared.ZephException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a task does even while it is idle: it looks for lost input, and writes a timestamp to its
 * stores. That write also lets erased values be compacted away in time: Kafka never compacts a
 * changelog's last segment, and starts a new one only on a write.
 */
final class TaskUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(TaskUpkeep.class);
  private static final Duration INTERVAL = Duration.ofSeconds(30);
  private static final Duration CATALOG_INTERVAL = Duration.ofHours(1);
  private static final String LOST = "lost";

  private final ServiceContext service;
  private final TopicPartition input;
  private final List<Store> stores;
  private final Effects effects;
  private final InputCheck check;
  private boolean started;
  private long dueAt = System.nanoTime();
  private long catalogDueAt = dueAt;

  TaskUpkeep(
      ServiceContext service,
      AdminLink kafka,
      String group,
      TopicPartition input,
      List<Store> stores,
      Effects effects) {
    this.service = service;
    this.input = input;
    this.stores = stores;
    this.effects = effects;
    byte[] stamp = stores.get(0).get(Stamp.key());
    long readUntil = stamp == null ? 0 : Stamp.FORMAT.decode(stamp).readUntil();
    check = new InputCheck(kafka, group, input, readUntil);
  }

  /** The first run must come before the task's first message. */
  boolean hasStarted() {
    return started;
  }

  /** Does what is due, and returns whether input was lost. */
  boolean run() {
    long now = System.nanoTime();
    if (now - dueAt < 0) {
      return false;
    }
    dueAt = now + INTERVAL.toNanos();
    boolean lost = findLoss();
    started = true;
    byte[] stamp = Stamp.FORMAT.encode(new Stamp(System.currentTimeMillis(), check.readUntil()));
    stores.forEach(store -> store.put(Stamp.key(), stamp));
    if (input.topic().equals(service.topics().commands()) && now - catalogDueAt >= 0) {
      catalogDueAt = now + CATALOG_INTERVAL.toNanos();
      effects.send(service.topics().catalog(), 0, "stamp", null);
    }
    return lost;
  }

  private boolean findLoss() {
    try {
      return check.run(started).map(this::report).isPresent();
    } catch (ZephException e) {
      LOG.warn("Cannot check {} for lost messages, and will try again: {}", input, e.getMessage());
      return false;
    }
  }

  private InputCheck.Gap report(InputCheck.Gap gap) {
    long count = gap.until() - gap.from();
    LOG.warn(
        "Messages are lost: {}. Controllers are asked to announce their streams and erasures"
            + " again. Readings that were in the gap stay missing.",
        count == 0
            ? "the topic " + input.topic() + " was deleted and created again"
            : "Kafka deleted the offsets %d to %d of %s before the transformer read them"
                .formatted(gap.from(), gap.until() - 1, input));
    service.counters().add(ServerCounters.Event.MESSAGES_LOST, input.topic(), Math.max(1, count));
    String note =
        String.format(
            Locale.ROOT,
            "{\"reason\":\"%s\",\"topic\":\"%s\",\"partition\":%d,\"offset\":%d,\"count\":%d}",
            LOST,
            input.topic(),
            input.partition(),
            gap.from(),
            count);
    effects.send(service.topics().rejects(), 0, LOST, note.getBytes(StandardCharsets.UTF_8));
    return gap;
  }
}
