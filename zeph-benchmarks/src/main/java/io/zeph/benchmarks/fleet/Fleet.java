package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.trustees.Report;
import io.zeph.cli.internal.deployment.TopicReader;
import io.zeph.shared.internal.message.Credentials;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A deployment of one transformer and four controllers, and the clock that they share. Homes are
 * numbered in the order in which they enrol, are dealt out to the controllers in turn, and leave in
 * the same order.
 */
final class Fleet implements AutoCloseable {
  static final int CONTROLLERS = 4;
  static final String SERVER = "transformer";

  private static final int ENROLLED_AT_ONCE = 500;
  private static final int ENROLLED_PER_NOTE = 20_000;

  /** The policy manager plans a window this long before it starts. */
  private static final long PLANNING_LEAD_MILLIS = 2000;

  /** What a window has cost, from the row before it to its own. */
  record Cost(ProcessorTime transformer, ProcessorTime controllers, double secondsToRow) {
    double work() {
      return transformer.work() + controllers.work();
    }
  }

  private final Launcher launcher;
  private final Recordings devices;
  private final TopicReader results;
  private final List<HostProcess> servers = new ArrayList<>();
  private final List<HostProcess> controllers = new ArrayList<>();
  private MovedClock.Setting clock;

  /** The window that the clock is in. */
  private int window = -1;

  // The homes that are enrolled, and the end of those that were when the window began.
  private int first;
  private int end;
  private int endInWindow;

  private long querySize;

  /** So many windows can be played. */
  Fleet(Launcher launcher, int windows) throws IOException {
    this.launcher = launcher;
    long day = Duration.ofDays(1).toMillis();
    devices = new Recordings(launcher, (System.currentTimeMillis() / day + 2) * day, windows);
    clock =
        new MovedClock.Setting(
            devices.startOf(window) - System.currentTimeMillis(), Long.MAX_VALUE);
    results =
        TopicReader.fromStart(launcher.kafka(), new Topics(Topics.DEFAULT_DEPLOYMENT).results());
  }

  void start() throws IOException, InterruptedException {
    addServer(SERVER);
    for (int i = 0; i < CONTROLLERS; i++) {
      controllers.add(launch("controller", controllerName(i)));
    }
    for (HostProcess controller : controllers) {
      String unused = controller.answer();
    }
    awaitReady();
    server().run("schema");
  }

  static String controllerName(int number) {
    return "controller-" + number;
  }

  List<HostProcess> servers() {
    return servers;
  }

  List<HostProcess> controllers() {
    return controllers;
  }

  List<HostProcess> hosts() {
    return Stream.concat(servers.stream(), controllers.stream()).toList();
  }

  /** Enrols more homes on all controllers at once, and waits until the policy manager has them. */
  void enrol(int homes) throws IOException, InterruptedException {
    int goal = end + homes;
    List<Credentials> enrolled = new ArrayList<>();
    while (end < goal) {
      int from = end;
      end = Math.min(goal, from + CONTROLLERS * ENROLLED_AT_ONCE);
      tellControllers("enrol", from, end);
      record(enrolled);
      for (HostProcess controller : controllers) {
        Arrays.stream(controller.answer().split(" "))
            .filter(text -> !text.isEmpty())
            .map(Credentials::fromText)
            .forEach(enrolled::add);
      }
      if (from / ENROLLED_PER_NOTE != end / ENROLLED_PER_NOTE) {
        Report.note("  enrolled %,d of %,d", end, goal);
      }
    }
    record(enrolled);
    awaitStreams();
  }

  /**
   * Replaces the query by one over all homes, from the next window on, and lets that window begin.
   */
  void launchQuery() throws IOException, InterruptedException {
    if (querySize > 0) {
      server().run("terminate", querySize);
    }
    querySize = (long) end - first;
    long plans = plansAccepted();
    server().run("launch", querySize, devices.startOf(window + 1));
    awaitPlans(plans);
    // No query takes these readings, but they are part of each stream's history.
    long expected = recordsAccepted() + passBorder();
    Patience.await("the records", expected, this::recordsAccepted);
  }

  /**
   * Plays the rest of the window, in which so many homes join and as many leave, and checks its
   * row.
   */
  Cost playWindow(int churn) throws IOException, InterruptedException {
    ProcessorTime transformer = ProcessorTime.of(servers);
    ProcessorTime parties = ProcessorTime.of(controllers);
    long start = devices.startOf(window);
    int members = endInWindow;
    long plans = plansAccepted();
    if (churn > 0) {
      enrol(churn);
      erase(churn);
    }
    long accepted = recordsAccepted();
    awaitPlanning(plans, churn > 0);
    long began = System.nanoTime();
    accepted += passBorder();
    if (churn > 0) {
      // Those who have left send nothing, so the window may wait out its grace period.
      Patience.await("the records", accepted, this::recordsAccepted);
      moveClock(devices.startOf(window) + Meters.GRACE_MILLIS, Long.MAX_VALUE);
    }
    Meters.checkRow(results, Meters.queryName(querySize), start, first, members);
    double seconds = Report.secondsSince(began);
    ProcessorTime.awaitQuiet(hosts());
    return new Cost(
        ProcessorTime.of(servers).minus(transformer),
        ProcessorTime.of(controllers).minus(parties),
        seconds);
  }

  /** Returns the seconds from the start of its new process until it has opened its ledger. */
  double restartController() throws IOException {
    controllers.remove(0).close();
    long began = System.nanoTime();
    controllers.add(0, launch("controller", controllerName(0)));
    String unused = controllers.get(0).answer();
    return Report.secondsSince(began);
  }

  /** Returns the seconds from the start of its new process until the policy manager answers. */
  double restartServer() throws IOException, InterruptedException {
    servers.remove(0).close();
    long began = System.nanoTime();
    addServer(SERVER);
    awaitReady();
    server().run("schema");
    return Report.secondsSince(began);
  }

  void addServer(String name) throws IOException {
    servers.add(launch("server", name));
    String unused = servers.get(servers.size() - 1).answer();
  }

  void awaitReady() throws IOException, InterruptedException {
    Patience.await("the transformer to be ready", servers.size(), () -> sum(servers, "ready"));
  }

  @Override
  public void close() throws IOException {
    hosts().parallelStream().forEach(HostProcess::close);
    results.close();
    devices.close();
  }

  private HostProcess launch(String command, String name) throws IOException {
    HostProcess host = launcher.start(command, name);
    host.tell("clock", clock.offset(), clock.limit());
    return host;
  }

  private HostProcess server() {
    return servers.get(0);
  }

  private void record(List<Credentials> enrolled) throws IOException {
    if (!enrolled.isEmpty()) {
      devices.add(enrolled, window + 1);
      enrolled.clear();
    }
  }

  private void erase(int homes) throws IOException, InterruptedException {
    tellControllers("erase", first, first + homes);
    first += homes;
    for (HostProcess controller : controllers) {
      String unused = controller.answer();
    }
    awaitStreams();
  }

  private void tellControllers(String command, int from, int until) {
    for (int i = 0; i < CONTROLLERS; i++) {
      int own = i;
      controllers
          .get(i)
          .tell(
              command,
              LongStream.range(from, until).filter(home -> home % CONTROLLERS == own).toArray());
    }
  }

  /**
   * Holds the clock before the border until the next window is planned, so that it is known which
   * homes that window has.
   */
  private void awaitPlanning(long plansBefore, boolean changed)
      throws IOException, InterruptedException {
    long border = devices.startOf(window + 1);
    moveClock(border - PLANNING_LEAD_MILLIS, border - 1);
    // The first command makes the policy manager look at the clock, and the second waits behind its
    // planning.
    server().run("schema");
    server().run("schema");
    if (changed) {
      awaitPlans(plansBefore);
    }
  }

  /**
   * Begins the next window, and returns the number of records that the devices have sent for the
   * last.
   */
  private int passBorder() throws IOException {
    moveClock(devices.startOf(++window), Long.MAX_VALUE);
    endInWindow = end;
    return window == 0 ? 0 : devices.play(window - 1, first);
  }

  private void moveClock(long millis, long limit) throws IOException {
    clock =
        new MovedClock.Setting(
            Math.max(millis, clock.millis()) - System.currentTimeMillis(), limit);
    // Controllers first, which must not be asked about their future.
    for (HostProcess host : Stream.concat(controllers.stream(), servers.stream()).toList()) {
      host.run("clock", clock.offset(), clock.limit());
    }
  }

  private void awaitStreams() throws IOException, InterruptedException {
    Patience.await(
        "the policy manager to list the streams", end - first, () -> server().ask("streams"));
  }

  private void awaitPlans(long before) throws IOException, InterruptedException {
    // One transaction has sent it to all of them, and to its coordinator.
    Patience.await(
        "a controller to accept the plan", 1, () -> Math.min(1, plansAccepted() - before));
  }

  private long plansAccepted() throws IOException {
    return sum(controllers, "plans_accepted");
  }

  private long recordsAccepted() throws IOException {
    return sum(servers, "records_accepted");
  }

  private static long sum(List<HostProcess> hosts, String question) throws IOException {
    long sum = 0;
    for (HostProcess host : hosts) {
      sum += host.ask(question);
    }
    return sum;
  }
}
