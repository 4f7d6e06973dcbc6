package io.zeph.cli.internal.controller;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.daemon.CounterMetrics;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.daemon.ExpiryGauges;
import io.zeph.cli.internal.http.ApiException;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.ControllerCounters;
import io.zeph.controller.ControllerHealth;
import io.zeph.controller.ProtocolParty;
import io.zeph.shared.internal.revocation.RevocationFile;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a controller or a trustee in a daemon, with its revocations and metrics. */
final class PartyDaemons {
  private static final Logger LOG = LoggerFactory.getLogger(PartyDaemons.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private PartyDaemons() {}

  static <P extends ProtocolParty> P open(
      Daemon daemon, Settings settings, Function<ControllerConfig, P> opener) {
    ControllerConfig.Builder builder = ControllerSettings.controller(settings);
    Optional<RevocationFile> revocations =
        settings.find(CommonSettings.REVOCATIONS).map(RevocationFile::new);
    revocations.ifPresent(file -> file.apply(builder::revocationList));
    ControllerConfig config = builder.build();
    P party = daemon.open(() -> opener.apply(config));
    revocations.ifPresent(
        file ->
            daemon.every(
                PAUSE,
                () -> {
                  if (party.health().outage() == null) {
                    file.refresh(party::addRevocationList).ifPresent(LOG::warn);
                  }
                }));

    return party;
  }

  static void watch(
      Daemon daemon, HttpSettings http, ProtocolParty party, Supplier<Optional<String>> warning) {
    daemon.watchHealth(
        () -> Optional.ofNullable(party.health().problem()),
        () -> Optional.ofNullable(party.health().suspension()).or(warning));
    ExpiryGauges.watch(daemon, http, party::expiries);
  }

  /** Why the party is not ready, if so. */
  static Optional<ApiException> obstacle(ProtocolParty party) {
    ControllerHealth health = party.health();
    return Optional.ofNullable(health.problem())
        .map(problem -> new ApiException(ErrorCode.of(health.outage()), problem));
  }

  static void observe(Daemon daemon, ProtocolParty party) {
    MeterRegistry meters = daemon.meters();
    Gauge.builder("zeph.lag.records", () -> party.health().lag()).register(meters);
    Gauge.builder("zeph.owners", () -> party.health().owners()).register(meters);
    Gauge.builder("zeph.streams", () -> party.health().streams()).register(meters);
    Gauge.builder("zeph.suspended", () -> party.health().suspension() == null ? 0 : 1)
        .register(meters);
    Gauge.builder("zeph.standby", () -> party.health().isStandby() ? 1 : 0).register(meters);
    Gauge.builder("zeph.plans", () -> party.health().plans()).register(meters);
    Gauge.builder("zeph.open.windows", () -> party.health().openWindows()).register(meters);
    daemon.every(PAUSE, () -> publish(meters, party.counters()));
  }

  private static void publish(MeterRegistry meters, ControllerCounters counters) {
    counters
        .events()
        .forEach(
            (event, total) -> CounterMetrics.publish(meters, "zeph." + event, Map.of("", total)));
    CounterMetrics.publish(meters, "zeph.refusals", counters.refusals());
  }
}
