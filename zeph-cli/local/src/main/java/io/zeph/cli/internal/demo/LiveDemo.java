package io.zeph.cli.internal.demo;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.ApiServer;
import io.zeph.cli.internal.http.Caller;
import io.zeph.cli.internal.http.HttpSettings;
import io.zeph.cli.internal.http.PageRoutes;
import io.zeph.cli.internal.http.TokenFile;
import io.zeph.cli.internal.server.KafkaProbe;
import io.zeph.cli.internal.server.ServerCommand;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * A live fleet on a local deployment, with the console and the privacy page.
 *
 * @param console signs in to the console, as one who may read and launch
 * @param privacy signs in to the privacy page, as {@link #OWNER}
 */
public record LiveDemo(Site console, Site privacy) {
  public static final String OWNER = GeneratedHomes.id(0);

  private static final String QUERIES =
      """
      CREATE STREAM RoomTemperature WITH (EPSILON = 2.5) AS
      SELECT AVG(temperature) AS mean_celsius, HISTOGRAM(temperature) AS homes_by_celsius
      FROM Home
      WINDOW TUMBLING (SIZE 5 SECONDS, GRACE PERIOD 3 SECONDS);

      CREATE STREAM PowerByDistrict AS
      SELECT district, AVG(power) AS mean_watts, HISTOGRAM(power) AS homes_by_watts
      FROM Home
      WINDOW TUMBLING (SIZE 5 SECONDS, GRACE PERIOD 3 SECONDS)
      GROUP BY district;
      """;

  /**
   * One of the two daemons.
   *
   * @param visitorToken a file that holds the token for which the demo prints a link
   */
  public record Site(String url, TokenFile tokens, Path visitorToken) {
    public ApiClient visitor() {
      return new ApiClient(url, SmallFiles.read(visitorToken).strip(), null);
    }
  }

  /** Starts the parts, which stop with the daemon. A port of 0 is any free one. */
  public static LiveDemo start(
      Daemon daemon, LocalDeployment deployment, int consolePort, int privacyPort) {
    Path folder = deployment.folder().path();
    Map<String, String> kafka = new HashMap<>();
    deployment.kafka().forEach((key, value) -> kafka.put(key, value.toString()));
    LiveHomes homes = daemon.open(() -> LiveHomes.enrol(deployment));
    daemon.every(Duration.ofMillis(250), homes::sendIfDue);
    deployment.analyst().execute("demo", QUERIES);
    Site privacy =
        open(
            folder,
            new Caller(OWNER, Set.of(), OWNER),
            privacyPort,
            http ->
                ControllerDaemon.serve(
                    daemon.open(Daemon::new), http, deployment.controller(), folder));
    // Last, so that whoever waits for /health/ready finds everything running.
    Site console =
        open(
            folder,
            new Caller("analyst", Set.of(ApiRole.READ, ApiRole.LAUNCH), null),
            consolePort,
            http ->
                ServerCommand.serve(
                    daemon,
                    http,
                    KafkaProbe.watch(daemon, kafka),
                    deployment.transformer(),
                    deployment.analyst(),
                    kafka,
                    deployment.topics()));
    return new LiveDemo(console, privacy);
  }

  /** What a visitor needs to know, with a new link to each page. */
  public String welcome() {
    return """
    Zeph is running with %d generated homes. Their readings are made up; Kafka, the
    transformer, the controllers and the cryptography are the real ones.

    RoomTemperature is noisy, which limits what the server can learn of any one home. Its budget
    is far larger than a real one, to give a row every 5 seconds. PowerByDistrict is exact, so its
    homes trust the server not to regroup them until it can work out each one's average.

    Console, for analysts:
      %s
    Privacy page of %s:
      %s

    Each link signs in one browser, once. For another:
      zeph token link --url %s --token-file %s
      zeph token link --url %s --token-file %s

    Ctrl-C stops the demo and deletes its data.\
    """
        .formatted(
            LiveHomes.TOWN + LiveHomes.ISLAND,
            PageRoutes.signInLink(console.visitor()),
            OWNER,
            PageRoutes.signInLink(privacy.visitor()),
            console.url(),
            console.visitorToken(),
            privacy.url(),
            privacy.visitorToken());
  }

  private static Site open(
      Path folder, Caller visitor, int port, Function<HttpSettings, ApiServer> serve) {
    TokenFile tokens = new TokenFile(folder.resolve(visitor.name() + "-tokens.json"));
    Path token = folder.resolve(visitor.name() + ".token");
    SmallFiles.create(token, tokens.create(visitor, new SecureRandom()), SmallFiles.Readers.OWNER);
    return new Site(serve.apply(HttpSettings.loopback(port, tokens)).url(), tokens, token);
  }
}
