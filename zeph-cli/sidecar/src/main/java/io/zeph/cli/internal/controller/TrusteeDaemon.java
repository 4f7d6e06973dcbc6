package io.zeph.cli.internal.controller;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.daemon.KafkaWait;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.StatusRoutes;
import io.zeph.cli.internal.identity.IssuerClient;
import io.zeph.controller.Trustee;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Puts a trustee behind health, metrics and backups. */
public final class TrusteeDaemon {
  public static final String PREFIX = "ZEPH_TRUSTEE";

  private static final String OPEN_API = "trustee.openapi.yaml";

  private TrusteeDaemon() {}

  /** Starts the trustee's parts, which stop with the daemon. */
  public static ApiServer start(Daemon daemon, Settings settings) {
    HttpSettings http = CommonSettings.http(settings, DefaultPorts.TRUSTEE);
    IssuerClient issuer = IssuerClient.forLists(settings).orElse(null);
    Trustee trustee;
    try (KafkaWait wait = new KafkaWait(daemon, http, OPEN_API)) {
      trustee = wait.until(() -> PartyDaemons.open(daemon, settings, Trustee::open));
    }
    PartyDaemons.observe(daemon, trustee);
    Supplier<Optional<String>> warning = IssuerSync.start(daemon, settings, issuer, trustee, null);
    PartyDaemons.watch(daemon, http, trustee, warning);
    List<Route> routes =
        routes(trustee, settings.get(CommonSettings.DATA_DIR), daemon.meters(), warning);
    return daemon.open(() -> ApiServer.start(http, routes, daemon.meters()));
  }

  public static List<Route> routes(
      Trustee trustee,
      Path dataDir,
      PrometheusMeterRegistry meters,
      Supplier<Optional<String>> warning) {
    List<Route> routes =
        new ArrayList<>(
            StatusRoutes.withCodes(
                () -> PartyDaemons.obstacle(trustee), warning, meters, OPEN_API));
    routes.add(ConfirmationRoute.of(() -> trustee.confirm()));
    routes.add(BackupRoute.of(trustee, dataDir));
    return routes;
  }
}
