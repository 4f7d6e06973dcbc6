package io.zeph.benchmarks.e2e;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The paper's three applications through a real broker, beside plain Kafka Streams jobs. */
@CommandLine.Command(name = "zeph-benchmarks/run e2e")
public final class Main implements Callable<Integer> {
  private static final int SMALLER = 300;
  private static final int LARGER = 1200;

  @Option(names = "--quick", description = "Only 1,200 producers, for 3 windows.")
  boolean quick;

  @Option(names = "--targets", description = "Only the ratios that have a target: 1,200 producers.")
  boolean targets;

  @Option(names = "--growth", description = "Time and memory from 1,200 to 12,000 streams.")
  boolean growth;

  @Option(names = "--producers", split = ",", description = "Other sizes than the usual ones.")
  List<Integer> sizes = List.of();

  @Option(names = "--windows", description = "The windows to measure; 10 by default.")
  int windows = 10;

  @Parameters(paramLabel = "APPLICATION", description = "fitness, web or car; all by default.")
  List<String> applications = List.of("fitness", "web", "car");

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (growth) {
      Growth.print(sizesOr(List.of(LARGER, 3 * LARGER, 6 * LARGER, 10 * LARGER)));
      return 0;
    }
    for (int producers : sizesOr(quick || targets ? List.of(LARGER) : List.of(LARGER, SMALLER))) {
      List<Workload> workloads = new ArrayList<>();
      for (String name : applications) {
        workloads.add(Workload.live(Application.load(name), producers, quick ? 3 : windows));
      }
      Comparison.print(workloads, producers != SMALLER);
    }
    return 0;
  }

  private List<Integer> sizesOr(List<Integer> usual) {
    return sizes.isEmpty() ? usual : sizes;
  }
}
