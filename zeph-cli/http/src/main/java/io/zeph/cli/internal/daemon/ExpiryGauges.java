package io.zeph.cli.internal.daemon;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.shared.Expiry;
import io.zeph.shared.ZephException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The seconds until each expiry. They count down between refreshes, and on below zero. */
public final class ExpiryGauges {
  /** A refresh goes through all of a controller's owners. */
  private static final Duration PAUSE = Duration.ofSeconds(10);

  private final MultiGauge gauges;
  private final Clock clock;
  private volatile Map<Tags, Instant> times = Map.of();

  ExpiryGauges(MeterRegistry meters, Clock clock) {
    this.gauges = MultiGauge.builder("zeph.expiry.seconds").register(meters);
    this.clock = clock;
  }

  /** Publishes a party's expiries, and that of the TLS certificate that its daemon starts with. */
  public static void watch(Daemon daemon, HttpSettings http, Supplier<List<Expiry>> party) {
    HttpSettings.Certified tls = http.tls();
    List<Expiry> own =
        tls == null ? List.of() : List.of(new Expiry("tls_certificate", "", tls.expiry()));
    ExpiryGauges gauges = new ExpiryGauges(daemon.meters(), Clock.systemUTC());
    daemon.every(
        PAUSE,
        () -> {
          List<Expiry> all = new ArrayList<>(own);
          try {
            all.addAll(party.get());
          } catch (ZephException e) {
            // It cannot use its ledger now, and its health says why. Old times would raise alarms.
          }
          gauges.publish(all);
        });
  }

  void publish(List<Expiry> expiries) {
    Map<Tags, Instant> next = new HashMap<>();
    expiries.forEach(
        each -> next.put(Tags.of("kind", each.kind(), "name", each.name()), each.at()));
    times = next;
    gauges.register(
        next.keySet().stream()
            .<MultiGauge.Row<?>>map(tags -> MultiGauge.Row.of(tags, () -> secondsLeft(tags)))
            .toList());
  }

  private double secondsLeft(Tags tags) {
    Instant at = times.get(tags);
    return at == null ? Double.NaN : (double) Duration.between(clock.instant(), at).toSeconds();
  }
}
