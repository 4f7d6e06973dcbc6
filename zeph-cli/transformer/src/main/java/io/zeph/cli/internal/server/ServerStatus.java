package io.zeph.cli.internal.server;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The metrics that the console shows. They are this instance's, and count from its start.
 *
 * @param obstacle why the instance is not ready, if it is not
 */
record ServerStatus(
    @Nullable String obstacle,
    long lagRecords,
    long recordsAccepted,
    long controllersMissing,
    long windowsReleased,
    long windowsWithheld) {
  static final String LAG = "zeph.lag.records";

  static ServerStatus of(Optional<String> obstacle, MeterRegistry meters) {
    return new ServerStatus(
        obstacle.orElse(null),
        (long) meters.get(LAG).gauges().stream().mapToDouble(Gauge::value).sum(),
        total(meters, "zeph.records_accepted"),
        total(meters, "zeph.controllers_missing"),
        total(meters, "zeph.windows_released"),
        total(meters, "zeph.windows_withheld"));
  }

  private static long total(MeterRegistry meters, String name) {
    return (long) meters.get(name).counters().stream().mapToDouble(Counter::count).sum();
  }
}
