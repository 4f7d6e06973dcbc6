package io.zeph.benchmarks.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.utils.Utils;

/** The paper's three applications through a real broker, beside plain Kafka Streams jobs. */
public final class Main {
  private static final int SMALLER = 300;
  private static final int LARGER = 1200;

  private interface Side {
    Measurement measure(Workload workload, Path folder) throws IOException, InterruptedException;
  }

  private Main() {}

  /** Takes {@code --quick}, and applications or numbers of producers in place of the usual ones. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    List<String> names = new ArrayList<>(List.of(arguments));
    boolean quick = names.remove("--quick");
    List<Integer> sizes = names.stream().filter(Main::isNumber).map(Integer::valueOf).toList();
    names.removeIf(Main::isNumber);
    if (sizes.isEmpty()) {
      sizes = quick ? List.of(LARGER) : List.of(SMALLER, LARGER);
    }
    for (String name : names.isEmpty() ? List.of("fitness", "web", "car") : names) {
      for (int producers : sizes) {
        compare(new Workload(Application.load(name), producers, quick ? 3 : 20));
      }
    }
  }

  private static void compare(Workload workload) throws IOException, InterruptedException {
    String name = workload.application().name() + "-" + workload.producers();
    Measurement zeph = run(name + " on Zeph", ZephSide::measure, workload);
    Measurement plain = run(name + " in plain", PlainSide::latency, workload);
    System.err.printf(
        Locale.ROOT,
        "%s: Zeph median %.0f ms, slowest %d ms; plain median %.0f ms, slowest %d ms%n",
        name,
        zeph.median(),
        zeph.slowest(),
        plain.median(),
        plain.slowest());
    print("latency-" + name + "/plain", zeph.median() / plain.median());
    if (workload.application().name().equals("fitness") && workload.producers() != SMALLER) {
      double baseline =
          run("window sums in plain", PlainSide::ingest, workload).cpuMicrosPerRecord();
      System.err.printf(
          Locale.ROOT,
          "processor time per record: Zeph %.0f us, plain %.0f us%n",
          zeph.cpuMicrosPerRecord(),
          baseline);
      print("ingest-cpu/plain", zeph.cpuMicrosPerRecord() / baseline);
    }
  }

  private static Measurement run(String title, Side side, Workload workload)
      throws IOException, InterruptedException {
    System.err.println("Running " + title);
    Path folder = Files.createTempDirectory("zeph-benchmark");
    try {
      return side.measure(workload, folder);
    } finally {
      Utils.delete(folder.toFile());
    }
  }

  private static boolean isNumber(String argument) {
    return argument.matches("\\d{1,6}");
  }

  private static void print(String name, double ratio) {
    System.out.printf(Locale.ROOT, "{\"name\": \"%s\", \"ratio\": %.3f}%n", name, ratio);
  }
}
