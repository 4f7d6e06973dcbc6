package io.zeph.cli.internal.server;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.cli.internal.config.ConfigOption;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.daemon.CounterMetrics;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.daemon.ExpiryGauges;
import io.zeph.cli.internal.daemon.KafkaWait;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.Call;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.http.StatusRoutes;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.server.Analyst;
import io.zeph.server.Transformer;
import io.zeph.server.TransformerConfig;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.message.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code zeph server}. */
@Command(
    name = "server",
    description = "Run the transformer and its policy manager, with an HTTP API.")
public final class ServerCommand implements Runnable {
  private static final String OPEN_API = "server.openapi.yaml";

  private final Terminal terminal;

  @Mixin ConfigOption config = new ConfigOption();

  public ServerCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Settings settings = ServerSettings.load(config, terminal);
    Daemon.run("server", terminal, daemon -> start(daemon, settings).url());
  }

  /** Starts the server's parts, which stop with the daemon. */
  public static ApiServer start(Daemon daemon, Settings settings) {
    HttpSettings http =
        CommonSettings.http(settings, DefaultPorts.SERVER).with(ServerSettings.signIn(settings));
    TransformerConfig config = ServerSettings.transformer(settings);
    KafkaProbe cluster;
    Transformer transformer;
    Analyst analyst;
    try (KafkaWait wait = new KafkaWait(daemon, http, OPEN_API)) {
      cluster = wait.until(() -> KafkaProbe.watch(daemon, settings.kafka()));
      transformer = wait.until(() -> daemon.open(() -> Transformer.start(config)));
      analyst = wait.until(() -> daemon.open(() -> Analyst.connect(config)));
    }

    daemon.watchHealth(() -> cluster.obstacle().or(transformer::obstacle), Optional::empty);
    ExpiryGauges.watch(daemon, http, transformer::expiries);
    return serve(
        daemon,
        http,
        cluster,
        transformer,
        analyst,
        settings.kafka(),
        CommonSettings.topics(settings));
  }

  /** Serves the API and the console of a transformer that is running. */
  public static ApiServer serve(
      Daemon daemon,
      HttpSettings http,
      KafkaProbe cluster,
      Transformer transformer,
      Analyst analyst,
      Map<String, String> kafka,
      Topics topics) {
    Gauge.builder(ServerStatus.LAG, transformer::lag).register(daemon.meters());
    QueryMeters queries = new QueryMeters(daemon.meters());
    observe(daemon, transformer, queries);
    daemon.every(Duration.ofSeconds(1), () -> observe(daemon, transformer, queries));

    Supplier<Optional<String>> obstacle = () -> cluster.obstacle().or(transformer::obstacle);
    HistoryRelay relay = daemon.open(() -> new HistoryRelay(kafka, topics));
    List<Route> routes =
        routes(analyst, kafka, relay, obstacle, daemon.meters()).stream()
            .map(route -> failingFast(route, cluster))
            .toList();
    return daemon.open(() -> ApiServer.start(http, routes, daemon.meters()));
  }

  public static List<Route> routes(
      Analyst analyst,
      Map<String, String> kafka,
      HistoryRelay relay,
      Supplier<Optional<String>> obstacle,
      PrometheusMeterRegistry meters) {
    List<Route> routes = new ArrayList<>(StatusRoutes.of(obstacle, meters, OPEN_API));
    routes.addAll(PageRoutes.of("console"));
    routes.addAll(
        new ServerRoutes(analyst, () -> ServerStatus.of(obstacle.get(), meters)).routes());
    routes.addAll(new ResultRoutes(analyst, new RecentResults(kafka)).routes());
    routes.add(relay.route());
    return routes;
  }

  private static Route failingFast(Route route, KafkaProbe cluster) {
    if (!route.path().startsWith("/v1/") || route.path().equals(ServerRoutes.STATUS)) {
      return route;
    }
    Consumer<Call> check = call -> cluster.requireReachable();
    return new Route(route.method(), route.path(), route.access(), check.andThen(route.handler()));
  }

  private static void observe(Daemon daemon, Transformer transformer, QueryMeters queries) {
    queries.publish(transformer.queries());
    transformer
        .counters()
        .forEach(
            (event, totals) -> CounterMetrics.publish(daemon.meters(), "zeph." + event, totals));
    Optional<ZephException> failure = transformer.failure();
    if (failure.isPresent()) {
      throw failure.get();
    }
  }
}
