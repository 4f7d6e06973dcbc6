package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.restore.Instances;
import io.zeph.benchmarks.trustees.Report;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.server.internal.kafka.AdminLink;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * The measurements, in the order in which one fleet can serve them all: a tenth of the owners, all
 * of them, churn, restarts, and a second transformer.
 */
final class Suite {
  private static final int CHURN = 100;

  /** Windows of the small fleet that only let the compilers work. */
  private static final int WARM_UP_WINDOWS = 4;

  /**
   * Those that are played and not measured: two around each launch, and those after churn, restarts
   * and the second transformer have begun.
   */
  private static final int OTHER_WINDOWS = 8;

  private static final long IDLE_MILLIS = 3000;

  private final Launcher launcher;
  private final int owners;
  private final int windows;
  private final boolean withSideFigures;
  private final long began = System.nanoTime();

  Suite(Launcher launcher, int owners, int windows, boolean withSideFigures) {
    this.launcher = launcher;
    this.owners = owners;
    this.windows = windows;
    this.withSideFigures = withSideFigures;
  }

  void run() throws IOException, InterruptedException {
    DeploymentFolder.create(launcher.deployment(), "benchmark", null);
    try (Fleet fleet = new Fleet(launcher, WARM_UP_WINDOWS + 3 * windows + OTHER_WINDOWS)) {
      phase("Starting a transformer and %d controllers".formatted(Fleet.CONTROLLERS));
      fleet.start();
      long emptyServer = heap(fleet.servers());
      long emptyControllers = heap(fleet.controllers());
      int few = owners / 10;
      enrol(fleet, few);
      launch(fleet, few);
      play(fleet, "warm-up", WARM_UP_WINDOWS, 0);
      double small = play(fleet, "steady", windows, 0);

      Storage enrolment = enrol(fleet, owners - few);
      launch(fleet, owners);
      Storage before = Storage.of(launcher);
      double steady = play(fleet, "steady", windows, 0);
      Storage growth = Storage.of(launcher).minus(before);
      String size = Report.size(owners);
      Report.ratio("window-" + size + "/" + Report.size(few), steady / small);
      Topics topics = new Topics(Topics.DEFAULT_DEPLOYMENT);
      Report.ratio(
          "protocol-bytes/record",
          (double)
                  (growth.of(topics.requests())
                      + growth.of(topics.replies())
                      + growth.of(topics.journal()))
              / growth.of(topics.records()));

      // Only from the second on does a window both make a new generation and run under one.
      int churn = Math.min(CHURN, few);
      phase("%d owners join and %d leave in each window".formatted(churn, churn));
      play(fleet, "warm-up", 1, churn);
      Report.ratio("churn/steady", play(fleet, "churn", windows, churn) / steady);

      phase("Memory and disk");
      noteIdle(fleet);
      noteHeap("the transformer", heap(fleet.servers()), emptyServer);
      noteHeap("the controllers", heap(fleet.controllers()), emptyControllers);
      noteStorage(enrolment, owners - few, growth);

      phase("The plain job");
      double plain = Baseline.secondsPerWindow(launcher, owners, windows);
      Report.note(
          "  a record takes %.1f us on Zeph, and %.1f us in plain",
          1e6 * steady / owners, 1e6 * plain / owners);
      Report.ratio("window-" + size + "/plain", steady / plain);
      if (withSideFigures) {
        restart(fleet);
        addTransformer(fleet);
      }
      phase("Every row was right");
    }
  }

  /** Returns what it adds to the disks. */
  private Storage enrol(Fleet fleet, int homes) throws IOException, InterruptedException {
    phase(String.format(Locale.ROOT, "Enrolling %,d owners", homes));
    Storage before = Storage.of(launcher);
    ProcessorTime transformer = ProcessorTime.of(fleet.servers());
    ProcessorTime controllers = ProcessorTime.of(fleet.controllers());
    long started = System.nanoTime();
    fleet.enrol(homes);
    Report.note(
        "  %,.0f owners a second, beside the devices' work; each takes %.0f us of the transformer,"
            + " and %.0f us of its controller and the issuer",
        homes / Report.secondsSince(started),
        1e6 * ProcessorTime.of(fleet.servers()).minus(transformer).work() / homes,
        1e6 * ProcessorTime.of(fleet.controllers()).minus(controllers).work() / homes);
    return Storage.of(launcher).minus(before);
  }

  private void launch(Fleet fleet, int homes) throws IOException, InterruptedException {
    phase(String.format(Locale.ROOT, "A query over %,d owners", homes));
    long started = System.nanoTime();
    fleet.launchQuery();
    play(fleet, "first", 1, 0);
    Report.note(
        "  %.1f s from the launch to the first row, without the wait for its window",
        Report.secondsSince(started));
  }

  /**
   * Returns the mean processor time of a window, which has its share of rare collections and
   * compactions.
   */
  private static double play(Fleet fleet, String title, int count, int churn)
      throws IOException, InterruptedException {
    double sum = 0;
    for (int i = 0; i < count; i++) {
      Fleet.Cost cost = fleet.playWindow(churn);
      Report.note(
          "  %s: %.2f s of processor time, %.2f in the transformer and %.2f in the controllers (and"
              + " %.2f s compiling); the row after %.1f s",
          title,
          cost.work(),
          cost.transformer().work(),
          cost.controllers().work(),
          cost.transformer().plus(cost.controllers()).compiler(),
          cost.secondsToRow());
      sum += cost.work();
    }
    return sum / count;
  }

  private static void noteIdle(Fleet fleet) throws IOException, InterruptedException {
    ProcessorTime transformer = ProcessorTime.of(fleet.servers());
    ProcessorTime controllers = ProcessorTime.of(fleet.controllers());
    Thread.sleep(IDLE_MILLIS);
    double percent = 100 * 1e3 / IDLE_MILLIS;
    Report.note(
        "  between windows, the transformer takes %.1f%% of a core, and the controllers together"
            + " %.1f%%",
        percent * ProcessorTime.of(fleet.servers()).minus(transformer).work(),
        percent * ProcessorTime.of(fleet.controllers()).minus(controllers).work());
  }

  private static long heap(List<HostProcess> hosts) throws IOException {
    long sum = 0;
    for (HostProcess host : hosts) {
      sum += host.ask("heap");
    }
    return sum;
  }

  private void noteHeap(String who, long now, long empty) {
    Report.note(
        "  heap of %s: %,d MB, of which %,d bytes for each owner",
        who, now / 1_000_000, (now - empty) / owners);
  }

  private void noteStorage(Storage enrolment, int enrolled, Storage growth) {
    Report.note("  %-44s %9s %13s %14s", "", "MB in all", "B an enrolment", "B a record");
    Storage.of(launcher)
        .bytes()
        .forEach(
            (place, bytes) ->
                Report.note(
                    "  %-44s %,9.1f %,14.0f %,14.1f",
                    place,
                    bytes / 1e6,
                    (double) enrolment.of(place) / enrolled,
                    (double) growth.of(place) / windows / owners));
  }

  private void restart(Fleet fleet) throws IOException, InterruptedException {
    phase("Restarts");
    Report.note("  a controller: %.1f s", fleet.restartController());
    Report.note("  the transformer: %.1f s", fleet.restartServer());
    play(fleet, "first after both", 1, 0);
  }

  private void addTransformer(Fleet fleet) throws IOException, InterruptedException {
    phase("A second transformer");
    long started = System.nanoTime();
    fleet.addServer("second");
    try (AdminLink link = new AdminLink(launcher.kafka())) {
      Patience.await("both instances to have shards", 2, () -> Instances.withShards(link));
    }
    fleet.awaitReady();
    Report.note(
        "  it has copied the state, and has its partitions after %.0f s",
        Report.secondsSince(started));
    play(fleet, "first on two", 1, 0);
    HostProcess second = fleet.servers().get(1);
    long records = second.ask("records_accepted");
    ProcessorTime before = second.processorTime();
    Fleet.Cost cost = fleet.playWindow(0);
    Report.note(
        "  it takes %.0f%% of the records, and %.0f%% of the two instances' %.2f s, which includes"
            + " their standby copies; the row after %.1f s",
        100.0 * (second.ask("records_accepted") - records) / owners,
        100 * second.processorTime().minus(before).work() / cost.transformer().work(),
        cost.transformer().work(),
        cost.secondsToRow());
  }

  private void phase(String title) {
    Report.note("[%3.0f s] %s", Report.secondsSince(began), title);
  }
}
