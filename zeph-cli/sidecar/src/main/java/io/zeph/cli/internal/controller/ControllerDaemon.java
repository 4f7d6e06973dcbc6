package io.zeph.cli.internal.controller;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.daemon.KafkaWait;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.StatusRoutes;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.controller.PrivacyController;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Puts a privacy controller behind its HTTP API. */
public final class ControllerDaemon {

  private static final String OPEN_API = "controller.openapi.yaml";

  private ControllerDaemon() {}

  /** Starts the controller's parts, which stop with the daemon. */
  public static ApiServer start(Daemon daemon, Settings settings) {
    HttpSettings http =
        CommonSettings.http(settings, DefaultPorts.CONTROLLER)
            .with(ControllerSettings.signIn(settings));
    EnrolmentSettings enrolment = EnrolmentSettings.of(settings);
    PrivacyController controller;
    try (KafkaWait wait = new KafkaWait(daemon, http, OPEN_API)) {
      controller = wait.until(() -> PartyDaemons.open(daemon, settings, PrivacyController::open));
    }
    Supplier<Optional<String>> warning =
        IssuerSync.start(daemon, settings, enrolment.issuer(), controller, controller.fleet());
    PartyDaemons.watch(daemon, http, controller, warning);
    return serve(
        daemon, http, controller, settings.get(CommonSettings.DATA_DIR), enrolment, warning);
  }

  /** Serves the API and the privacy page of a controller that is running. */
  public static ApiServer serve(
      Daemon daemon, HttpSettings http, PrivacyController controller, Path dataDir) {
    return serve(daemon, http, controller, dataDir, EnrolmentSettings.NONE, Optional::empty);
  }

  private static ApiServer serve(
      Daemon daemon,
      HttpSettings http,
      PrivacyController controller,
      Path dataDir,
      EnrolmentSettings enrolment,
      Supplier<Optional<String>> warning) {
    PartyDaemons.observe(daemon, controller);

    List<Route> routes =
        routes(controller, dataDir, http.tokens(), daemon.meters(), enrolment, warning);
    return daemon.open(() -> ApiServer.start(http, routes, daemon.meters()));
  }

  public static List<Route> routes(
      PrivacyController controller,
      Path dataDir,
      TokenFile tokens,
      PrometheusMeterRegistry meters) {
    return routes(controller, dataDir, tokens, meters, EnrolmentSettings.NONE, Optional::empty);
  }

  private static List<Route> routes(
      PrivacyController controller,
      Path dataDir,
      TokenFile tokens,
      PrometheusMeterRegistry meters,
      EnrolmentSettings enrolment,
      Supplier<Optional<String>> warning) {
    SignUp signUp = new SignUp(controller, enrolment.issuer());
    List<Route> routes =
        new ArrayList<>(
            StatusRoutes.withCodes(
                () -> PartyDaemons.obstacle(controller),
                () -> Optional.ofNullable(controller.health().suspension()).or(warning),
                meters,
                OPEN_API));
    routes.addAll(PageRoutes.of("privacy"));
    routes.addAll(new OperatorRoutes(controller, dataDir).routes());
    routes.addAll(new EnrolmentRoutes(controller, enrolment, signUp).routes());
    routes.addAll(new SelfServiceRoutes(controller, enrolment.makers(), signUp).routes());
    routes.addAll(new OwnerRoutes(controller, tokens, enrolment.makers()).routes());
    return routes;
  }
}
