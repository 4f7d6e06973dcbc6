package io.zeph.cli.internal.daemon;

import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The life of a long-running command. Its parts stop in reverse order, on SIGTERM, on Ctrl-C, or
 * once one of them has failed.
 */
public final class Daemon implements AutoCloseable {
  private final Cleanup parts = new Cleanup();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final HealthWatch health = new HealthWatch(meters);

  public Daemon() {
    new JvmMemoryMetrics().bindTo(meters);
    new ProcessorMetrics().bindTo(meters);
    new UptimeMetrics().bindTo(meters);
    parts.add(() -> ended.complete(null));
  }

  /** Runs a daemon until it is stopped. {@code start} returns where it can be reached. */
  public static void run(String name, Terminal terminal, Function<Daemon, String> start) {
    try (Daemon daemon = new Daemon()) {
      daemon.parts.add(
          () -> {
            if (Cleanup.isExiting()) {
              terminal.progress().note("zeph " + name + " has stopped");
            }
          });
      String address = start.apply(daemon);
      terminal.progress().note("zeph " + name + " is listening on " + address);
      daemon.ended.join();
    }
  }

  public <T extends AutoCloseable> T open(Supplier<T> start) {
    return parts.open(start);
  }

  /** What is closed when the daemon stops. */
  public Cleanup parts() {
    return parts;
  }

  public PrometheusMeterRegistry meters() {
    return meters;
  }

  public HealthWatch health() {
    return health;
  }

  /** Keeps {@link #health} current, from what the daemon's {@code /health/ready} asks. */
  public void watchHealth(Supplier<Optional<String>> obstacle, Supplier<Optional<String>> warning) {
    every(Duration.ofSeconds(1), () -> health.report(obstacle.get(), warning.get()));
  }

  /** Repeats a task on a thread of its own. If it throws, the daemon stops with that failure. */
  public void every(Duration pause, Runnable task) {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(
            work -> {
              Thread thread = new Thread(work, "zeph-timer");
              thread.setDaemon(true);
              return thread;
            });
    parts.add(timer::shutdownNow);
    Future<?> unused =
        timer.scheduleWithFixedDelay(
            () -> guarded(task), 0, pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    parts.close();
  }

  private void guarded(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      if (!parts.isClosing()) {
        ended.completeExceptionally(e);
      }
    }
  }
}
