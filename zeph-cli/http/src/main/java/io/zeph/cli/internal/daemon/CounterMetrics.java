package io.zeph.cli.internal.daemon;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;

/**
 * Copies the libraries' counts to Micrometer counters. The libraries do not depend on Micrometer.
 */
public final class CounterMetrics {
  private CounterMetrics() {}

  /** The counter for the empty reason always exists, so that an alert has a series to watch. */
  public static void publish(MeterRegistry meters, String name, Map<String, Long> byReason) {
    meters.counter(name, "reason", "");
    byReason.forEach(
        (reason, total) -> {
          Counter counter = meters.counter(name, "reason", reason);
          counter.increment(total - counter.count());
        });
  }
}
