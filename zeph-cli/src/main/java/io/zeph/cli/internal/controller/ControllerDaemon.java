package io.zeph.cli.internal.controller;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.cli.internal.config.CommonSettings;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.daemon.Totals;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.StatusRoutes;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.ControllerCounters;
import io.zeph.controller.PrivacyController;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Puts a privacy controller behind its HTTP API. */
public final class ControllerDaemon {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private ControllerDaemon() {}

  /** Starts the controller's parts, which stop with the daemon. */
  public static ApiServer start(Daemon daemon, Settings settings) {
    HttpSettings http = CommonSettings.http(settings, ControllerSettings.DEFAULT_PORT);
    ControllerConfig.Builder builder = ControllerSettings.controller(settings);
    Optional<RevocationFile> revocations =
        settings.find(CommonSettings.REVOCATIONS).map(RevocationFile::new);
    revocations.ifPresent(file -> file.apply(builder::revocationList));
    ControllerConfig config = builder.build();
    PrivacyController controller = daemon.open(() -> PrivacyController.open(config));

    revocations.ifPresent(
        file -> daemon.every(PAUSE, () -> file.refresh(controller::addRevocationList)));
    return serve(daemon, http, controller, settings.get(CommonSettings.DATA_DIR));
  }

  /** Serves the API and the privacy page of a controller that is running. */
  public static ApiServer serve(
      Daemon daemon, HttpSettings http, PrivacyController controller, Path dataDir) {
    addGauges(daemon.meters(), controller);
    daemon.every(PAUSE, () -> publish(daemon.meters(), controller.counters()));

    List<Route> routes = routes(controller, dataDir, http.tokens(), daemon.meters());
    return daemon.open(() -> ApiServer.start(http, routes, daemon.meters()));
  }

  public static List<Route> routes(
      PrivacyController controller,
      Path dataDir,
      TokenFile tokens,
      PrometheusMeterRegistry meters) {
    Supplier<Optional<String>> obstacle = () -> Optional.ofNullable(controller.health().problem());
    List<Route> routes =
        new ArrayList<>(StatusRoutes.of(obstacle, meters, "controller.openapi.yaml"));
    routes.addAll(PageRoutes.of("privacy"));
    routes.addAll(new OperatorRoutes(controller, dataDir).routes());
    routes.addAll(new OwnerRoutes(controller, tokens).routes());
    return routes;
  }

  private static void addGauges(MeterRegistry meters, PrivacyController controller) {
    Gauge.builder("zeph.lag.records", () -> controller.health().lag()).register(meters);
    Gauge.builder("zeph.owners", () -> controller.health().owners()).register(meters);
    Gauge.builder("zeph.streams", () -> controller.health().streams()).register(meters);
    Gauge.builder("zeph.plans", () -> controller.health().plans()).register(meters);
    Gauge.builder("zeph.open.windows", () -> controller.health().openWindows()).register(meters);
  }

  private static void publish(MeterRegistry meters, ControllerCounters counters) {
    counters
        .events()
        .forEach((event, total) -> Totals.publish(meters, "zeph." + event, Map.of("", total)));
    Totals.publish(meters, "zeph.refusals", counters.refusals());
  }
}
