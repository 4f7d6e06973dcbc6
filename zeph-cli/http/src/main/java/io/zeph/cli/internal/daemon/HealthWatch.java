package io.zeph.cli.internal.daemon;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.zeph.cli.internal.terminal.SafeText;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows a daemon's readiness as a gauge, and logs each change of it. */
public final class HealthWatch {
  private static final Logger LOG = LoggerFactory.getLogger(HealthWatch.class);

  private volatile boolean ready;
  private String logged = "";

  HealthWatch(MeterRegistry meters) {
    Gauge.builder("zeph.ready", () -> ready ? 1 : 0).register(meters);
  }

  /** Takes what {@code /health/ready} would say now. */
  public synchronized void report(Optional<String> obstacle, Optional<String> warning) {
    ready = obstacle.isEmpty();
    String health =
        obstacle
            .map(reason -> "Not ready: " + reason)
            .or(() -> warning.map(text -> "Ready, with a warning: " + text))
            .orElse("Ready");
    if (health.equals(logged)) {
      return;
    }
    logged = health;
    if (ready && warning.isEmpty()) {
      LOG.info(health);
    } else {
      LOG.warn("{}", SafeText.of(health));
    }
  }
}
