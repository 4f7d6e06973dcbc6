package io.zeph.benchmarks.trustees;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.cli.internal.replay.Devices;
import io.zeph.controller.Enrolment;
import io.zeph.controller.PrivacyController;
import io.zeph.controller.internal.LedgerFiles;
import io.zeph.controller.internal.trustee.TrusteeRuntime;
import io.zeph.party.internal.ledger.Database;
import io.zeph.shared.internal.plan.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * One deployment, and a query each over a hundredth, a tenth and all of its owners. The first owner
 * has a controller to itself, and all others share a host.
 */
final class Scale {
  /** How the owners on that host take part. */
  enum Population {
    /** Each as a party of its own, with its own messages, as if it had a sidecar. */
    SIDECARS,
    /** All as one party, which is a controller's default. */
    HOSTED;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final int ENROLLED_AT_ONCE = 10_000;

  /** No deadline fires, so each window ends when its last message is in. */
  private static final int GRACE_SECONDS = 86_400;

  private final Path folder;
  private final Population population;
  private final int windows;
  private final List<String> credentials = new ArrayList<>();
  private final Map<Integer, Double> windowSeconds = new HashMap<>();

  private long nextStart =
      (System.currentTimeMillis() / Homes.WINDOW_MILLIS - 600) * Homes.WINDOW_MILLIS;

  private Scale(Path folder, Population population, int windows) {
    this.population = population;
    this.folder = folder;
    this.windows = windows;
  }

  static void run(Path folder, Population population, int owners, int windows) throws IOException {
    Report.note("%,d owners, %s", owners, population.word());
    Scale scale = new Scale(folder, population, windows);
    long others = scale.deployAndMeasure(owners);
    DeploymentFolder kept = DeploymentFolder.open(folder.resolve("zeph"));
    long trustee = measureTrustee(kept);
    Report.note(
        "heap of the transformer, with the broker and the analyst: %d MB",
        (others - 3 * trustee) >> 20);

    double controller = new LoneController(kept, folder).compare(owners, owners / 100);
    if (population == Population.HOSTED) {
      Report.ratio(
          "controller-" + Report.size(owners) + "/" + Report.size(owners / 100), controller);
    } else {
      Report.note("among sidecars, that controller's window grows %.2f times", controller);
      Report.ratio(
          "window-" + Report.size(owners) + "/" + Report.size(owners / 10),
          scale.secondsOf(owners) / scale.secondsOf(owners / 10));
    }
  }

  /** Returns the heap that all but the controllers have taken up. */
  private long deployAndMeasure(int owners) throws IOException {
    try (LocalDeployment zeph = Homes.deploy(folder, Duration.ofDays(1))) {
      long idle = Report.heap();
      long withHost = runQueries(zeph, owners);
      long heapWithoutHost = Report.heap();
      Report.note(
          "heap of a host of %,d owners: %d MB", owners - 1, (withHost - heapWithoutHost) >> 20);
      return heapWithoutHost - idle;
    }
  }

  /** Returns the heap in use while the host runs. */
  private long runQueries(LocalDeployment zeph, int owners) throws IOException {
    credentials.addAll(zeph.enrol(zeph.controller(), List.of(Homes.enrolment(0))).values());
    Files.copy(
        zeph.folder().path().resolve("controller").resolve(BareHosts.KEY_FILE),
        folder.resolve(BareHosts.KEY_FILE));
    zeph.controller().backUp(folder.resolve(LoneController.TEMPLATE));
    boolean hosted = population == Population.HOSTED;
    try (PrivacyController host =
        PrivacyController.open(
            zeph.controllerConfig("host").parties(hosted ? 1 : owners).build())) {
      host.registerSchema("schema", Homes.SCHEMA.yaml());
      long started = System.nanoTime();
      for (int first = 1; first < owners; first += ENROLLED_AT_ONCE) {
        List<Enrolment> some =
            IntStream.range(first, Math.min(owners, first + ENROLLED_AT_ONCE))
                .mapToObj(Homes::enrolment)
                .toList();
        credentials.addAll(zeph.enrol(host, some).values());
      }
      Report.note(
          "keys, certificates and enrolment of %,d owners: %.1f s",
          owners, Report.secondsSince(started));
      for (int homes :
          hosted ? List.of(owners / 100, owners) : List.of(owners / 100, owners / 10, owners)) {
        measure(zeph, homes);
      }
      credentials.clear();
      return Report.heap();
    }
  }

  /** The query has one window more than is played, so that its plan is still held afterwards. */
  private void measure(LocalDeployment zeph, int homes) throws IOException {
    String name = "homes" + homes;
    Window span = new Window(nextStart, nextStart + (windows + 2) * Homes.WINDOW_MILLIS);
    nextStart = span.end();
    int[] all = IntStream.range(0, homes).toArray();
    List<Double> seconds = new ArrayList<>();
    try (TopicReader results = TopicReader.fromNow(zeph.kafka(), zeph.topics().results());
        TopicReader asked = TopicReader.fromNow(zeph.kafka(), zeph.topics().requests());
        Devices devices = Homes.devices(zeph, credentials.subList(0, homes), span)) {
      long started = System.nanoTime();
      Homes.launch(zeph, name, homes, span, GRACE_SECONDS);
      for (int window = 0; window <= windows; window++) {
        long start = span.start() + window * Homes.WINDOW_MILLIS;
        Homes.send(devices, homes, start);
        List<byte[]> rows = new ArrayList<>();
        zeph.await("a row", 1, () -> rows.addAll(results.poll(name)) ? 1 : 0);
        seconds.add(Report.secondsSince(started));
        Homes.check(rows.get(0), start, all);
        started = System.nanoTime();
      }
      LoneController.capture(zeph, asked, folder, homes, windows + 1, population);
    }
    List<Double> later = seconds.subList(1, seconds.size());
    windowSeconds.put(homes, Report.median(later));
    Report.note(
        "%,d owners, every row right: %.2f s from the launch to the first row, then %.2f s a window"
            + " (%.2f to %.2f)",
        homes, seconds.get(0), secondsOf(homes), Collections.min(later), Collections.max(later));
  }

  private static long measureTrustee(DeploymentFolder kept) {
    Path directory = kept.path().resolve(kept.trustees().keySet().iterator().next());
    long before = Report.heap();
    long started = System.nanoTime();
    try (Database ledger = LedgerFiles.open(directory);
        TrusteeRuntime trustee =
            TrusteeRuntime.open(
                ledger,
                BareHosts.settings(kept, directory),
                new DiscardingJournal(),
                new SecureRandom(),
                System.currentTimeMillis())) {
      double seconds = Report.secondsSince(started);
      long heap = Report.heap() - before;
      Report.note(
          "a trustee of %,d owners: %d MB of heap, and %.1f s to restart",
          trustee.size().owners(), heap >> 20, seconds);
      return heap;
    }
  }

  private double secondsOf(int homes) {
    return Objects.requireNonNull(windowSeconds.get(homes));
  }
}
