package io.zeph.benchmarks.micro;

import io.zeph.benchmarks.micro.Jmh.Case;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.openjdk.jmh.runner.RunnerException;

/** The measurements of the Zeph paper's Figures 5 to 8 and Table 2, as Markdown tables. */
final class PaperFigures {
  private static final int DELTA_EXPONENT = 7;
  private static final int WIDTH = 3;
  private static final List<Integer> POPULATIONS = List.of(100, 1_000, 10_000);

  private final Jmh jmh;

  PaperFigures(Jmh jmh) {
    this.jmh = jmh;
  }

  void print() throws RunnerException, IOException, InterruptedException {
    encodings();
    setUp();
    rounds();
    dropouts();
  }

  private void encodings() throws RunnerException {
    header("Encoding", "Values", "A reading and its record, µs", "Record, bytes");
    for (Encoding encoding : Encoding.values()) {
      Case work = new Case(SealBenchmark.class, "seal", Map.of("encoding", encoding), 1);
      SealBenchmark stream = new SealBenchmark();
      stream.encoding = encoding;
      stream.start();
      String name = encoding.name().toLowerCase(Locale.ROOT);
      row(name, encoding.schema().width(), micros(work), stream.seal().length);
    }
  }

  private void setUp() throws RunnerException, IOException, InterruptedException {
    header("Controllers", "First plan, ms", "Later plans, ms", "Roster, KB", "Keys and graphs, KB");
    for (int controllers : POPULATIONS) {
      Map<String, Object> size = Map.of("controllers", controllers);
      row(
          controllers,
          micros(new Case(SetUpBenchmark.class, "firstPlan", size, 1)) / 1000,
          micros(new Case(SetUpBenchmark.class, "laterPlan", size, 1)) / 1000,
          MessageSizes.roster(controllers) / 1000.0,
          MaskMemory.measure(controllers, MaskBenchmark.bits(controllers, DELTA_EXPONENT)).total()
              / 1000.0);
    }
  }

  private void rounds() throws RunnerException {
    header("Controllers", "b", "Strawman, µs", "Dream, µs", "Zeph, µs", "Set, bytes");
    for (int controllers : POPULATIONS) {
      Case zeph = MaskBenchmark.epochs(controllers, DELTA_EXPONENT, WIDTH, 0);
      row(
          controllers,
          MaskBenchmark.bits(controllers, DELTA_EXPONENT),
          micros(new Case(MaskBenchmark.class, "strawman", zeph.parameters(), 1)),
          micros(new Case(MaskBenchmark.class, "dream", zeph.parameters(), 1)),
          micros(zeph),
          MessageSizes.members(controllers));
    }
  }

  private void dropouts() throws RunnerException {
    header("Dropouts of 1,000", "b", "Zeph, µs");
    for (int dropouts : List.of(0, 100, 400)) {
      row(
          dropouts,
          MaskBenchmark.bits(1_000, DELTA_EXPONENT, dropouts),
          micros(MaskBenchmark.epochs(1_000, DELTA_EXPONENT, WIDTH, dropouts)));
    }
  }

  private double micros(Case work) throws RunnerException {
    return Jmh.fastest(jmh.run(work, "native")).nanos() / 1000;
  }

  private static void header(String... titles) {
    System.out.println();
    row((Object[]) titles);
    System.out.println("|---".repeat(titles.length) + "|");
  }

  private static void row(Object... cells) {
    System.out.println(
        Arrays.stream(cells)
            .map(
                cell ->
                    cell instanceof Double x ? String.format(Locale.ROOT, "%.2f", x) : "" + cell)
            .collect(Collectors.joining(" | ", "| ", " |")));
  }
}
