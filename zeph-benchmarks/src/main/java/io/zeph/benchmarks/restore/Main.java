package io.zeph.benchmarks.restore;

import io.zeph.benchmarks.e2e.Scratch;
import io.zeph.benchmarks.trustees.Report;
import io.zeph.cli.internal.broker.EmbeddedBroker;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.controller.ControllerConfig;
import io.zeph.controller.PrivacyController;
import io.zeph.server.Analyst;
import io.zeph.server.TransformerConfig;
import io.zeph.server.internal.kafka.AdminLink;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * {@code zeph-benchmarks/run restore [--quick] [--sums-only] [FOLDER]}: how soon results resume
 * after a server with a month of records is killed, and after its state directory is wiped too. A
 * folder keeps the month for the next run. {@code --quick} leaves out the second instance, and
 * {@code --sums-only} makes a month of small records, without the histogram.
 */
public final class Main {

  private static final String TERMINATE = "TERMINATE " + LiveMeters.NAME + ";";
  private static final Duration WARM_UP = Duration.ofSeconds(5);
  private static final double TARGET_SECONDS = 15;

  /** Kafka's default, which the embedded broker shortens. */
  private static final Map<String, String> BROKER =
      Map.of("group.initial.rebalance.delay.ms", "3000");

  private final Rows rows;
  private final ServerProcess server;

  private Main(Rows rows, ServerProcess server) {
    this.rows = rows;
    this.server = server;
  }

  public static void main(String[] arguments) throws IOException {
    List<String> options = new ArrayList<>(List.of(arguments));
    boolean quick = options.remove("--quick");
    boolean sumsOnly = options.remove("--sums-only");
    if (options.size() > 1 || options.stream().anyMatch(option -> option.startsWith("-"))) {
      System.err.println("usage: zeph-benchmarks/run restore [--quick] [--sums-only] [FOLDER]");
      System.exit(2);
    }
    try (Scratch scratch = Scratch.create()) {
      Path folder = options.isEmpty() ? scratch.path() : Path.of(options.get(0)).toAbsolutePath();
      Month month = Month.in(folder, sumsOnly);
      try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("broker"), BROKER)) {
        run(folder, broker.bootstrapServers(), month, quick);
      }
    }
  }

  @SuppressWarnings("try") // Some parts only have to run.
  private static void run(Path folder, String brokers, Month month, boolean quick)
      throws IOException {
    DeploymentFolder identities = DeploymentFolder.open(folder);
    Map<String, Object> kafka = Map.of("bootstrap.servers", brokers);
    try (ServerProcess server = new ServerProcess(folder, "transformer", brokers);
        PrivacyController controller = openController(identities, kafka);
        Analyst analyst = connectAnalyst(identities, kafka);
        LiveMeters meters = new LiveMeters(folder, kafka);
        TopicReader results = TopicReader.fromNow(kafka, new Topics(identities.name()).results())) {
      if (analyst.isRunning(LiveMeters.NAME)) {
        // An earlier run on this folder was interrupted.
        analyst.execute("query", TERMINATE);
      }
      analyst.execute("query", LiveMeters.QUERY);
      Rows rows = new Rows(results);
      rows.skipUntil(Instant.now().plus(WARM_UP));
      Main suite = new Main(rows, server);
      suite.restart("killed", false);
      suite.restart("wiped", true);
      if (!quick) {
        try (ServerProcess second = new ServerProcess(folder, "second", brokers)) {
          suite.awaitTwoWithShards(kafka);
          suite.restart("wiped-beside-standby", true);
          // The second instance hands over all its tasks as it stops.
          suite.awaitTwoWithShards(kafka);
        }
      }
      analyst.execute("query", TERMINATE);
      rows.checkOnly(Month.CHECK, month.launchCheck(analyst));
    }
  }

  private void restart(String fault, boolean wiped) throws IOException {
    server.kill();
    if (wiped) {
      server.wipe();
    }
    Instant restart = Instant.now();
    long began = System.nanoTime();
    server.startAgain();
    // The killed process cannot have written the window that is collecting now.
    rows.checkUntil(restart);
    double seconds = Report.secondsSince(began);
    Report.note(
        "%s, and started at %s: a row after %.1f s, and %d s of that server's processor time",
        fault, restart, seconds, server.processorTime().toSeconds());
    Report.ratio("resume-" + fault + "/15s", seconds / TARGET_SECONDS);
    rows.checkUntil(Instant.now().plus(WARM_UP));
  }

  private void awaitTwoWithShards(Map<String, Object> kafka) throws IOException {
    Instant deadline = Instant.now().plus(Rows.PATIENCE);
    try (AdminLink link = new AdminLink(kafka)) {
      while (Instances.withShards(link) < 2) {
        if (Instant.now().isAfter(deadline)) {
          throw new IllegalStateException("an instance has not caught up; see the servers' logs");
        }
        rows.checkUntil(Instant.now());
      }
    }
    rows.checkUntil(Instant.now().plus(WARM_UP));
  }

  private static PrivacyController openController(
      DeploymentFolder identities, Map<String, Object> kafka) {
    return PrivacyController.open(
        ControllerConfig.builder()
            .kafkaProperties(kafka)
            .dataDirectory(identities.path().resolve("controller"))
            .issuerCertificate(identities.issuerCertificate())
            .serviceCertificate(identities.serviceCertificate())
            .build());
  }

  private static Analyst connectAnalyst(DeploymentFolder identities, Map<String, Object> kafka) {
    return Analyst.connect(
        TransformerConfig.builder()
            .kafkaProperties(kafka)
            .identity(identities.serviceKey(), identities.serviceCertificate())
            .issuerCertificate(identities.issuerCertificate())
            .build());
  }
}
