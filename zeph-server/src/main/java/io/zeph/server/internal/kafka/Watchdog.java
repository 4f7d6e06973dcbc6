package io.zeph.server.internal.kafka;

import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.ZephException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices when a task commits nothing, which Kafka Streams still calls running, and looks for the
 * cause. Its thread and its admin client last while any task is open. It is thread-safe.
 */
public final class Watchdog {
  /** How often a task reports. */
  static final Duration PULSE = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
  private static final Duration OVERDUE = PULSE.multipliedBy(2).plusSeconds(1);
  private static final Duration STALLED = Duration.ofSeconds(30);

  /** What the open tasks share. */
  record Session(TopicSetup setup, ResultTopics results, ScheduledExecutorService timer) {}

  private final ServiceContext service;
  private final Map<String, Object> kafka;
  private final Set<TaskId> open = ConcurrentHashMap.newKeySet();

  /** Outlives a task, since one that is rolled back again and again has committed nothing. */
  private final Map<TaskId, Long> committedAt = new ConcurrentHashMap<>();

  private @Nullable Session session;
  private volatile String cause = "";
  private volatile String reported = "";

  public Watchdog(ServiceContext service, Map<String, Object> kafka) {
    this.service = service;
    this.kafka = kafka;
  }

  /** Says so, if an open task has not committed for long. */
  public Optional<String> obstacle() {
    return silence().compareTo(STALLED) < 0
        ? Optional.empty()
        : Optional.of(
            "the transformer has committed nothing for over %d s%s"
                .formatted(STALLED.toSeconds(), cause));
  }

  synchronized Session onOpen(TaskId task) {
    if (session == null) {
      session = start();
    }
    committedAt.putIfAbsent(task, System.nanoTime());
    open.add(task);
    return session;
  }

  void onCommit(TaskId task) {
    committedAt.put(task, System.nanoTime());
  }

  synchronized void onClose(TaskId task) {
    open.remove(task);
    if (open.isEmpty() && session != null) {
      session.timer().shutdownNow();
      session.setup().close();
      session = null;
    }
  }

  private Session start() {
    TopicSetup setup = new TopicSetup(service.topics(), kafka);
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(
            work -> {
              Thread thread = new Thread(work, "zeph-watchdog");
              thread.setDaemon(true);
              return thread;
            });
    Session started = new Session(setup, new ResultTopics(setup), timer);
    Future<?> unused = timer.scheduleWithFixedDelay(() -> look(started), 2, 2, TimeUnit.SECONDS);
    return started;
  }

  private void look(Session current) {
    try {
      cause = silence().compareTo(OVERDUE) < 0 ? "" : diagnose(current);
    } catch (ZephException e) {
      cause = ": " + e.getMessage();
    }
    String obstacle = obstacle().orElse("");
    if (!obstacle.isEmpty() && !obstacle.equals(reported) && !current.timer().isShutdown()) {
      LOG.warn("No query makes progress: {}", obstacle);
    }
    reported = obstacle;
  }

  private String diagnose(Session current) {
    Optional<String> ofRows = current.results().checkAgain();
    List<TopicSpec> needed = current.setup().layout().specs(service.partitions());
    Set<String> present = current.setup().describe(needed).keySet();
    return needed.stream()
        .map(TopicSpec::name)
        .filter(name -> !present.contains(name))
        .findFirst()
        .map(name -> "the topic " + name + " was deleted")
        .or(() -> ofRows)
        .map(fault -> ": " + fault)
        .orElse("");
  }

  private Duration silence() {
    long now = System.nanoTime();
    return Duration.ofNanos(
        open.stream()
            .mapToLong(task -> now - Objects.requireNonNull(committedAt.get(task)))
            .max()
            .orElse(0));
  }
}
