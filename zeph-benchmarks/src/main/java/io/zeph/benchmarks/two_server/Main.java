package io.zeph.benchmarks.two_server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.zeph.benchmarks.e2e.Scratch;
import io.zeph.benchmarks.micro.RustProgram;
import io.zeph.benchmarks.trustees.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The two servers' work for 32 one-bit values, beside one Prio3 server's. */
public final class Main {
  private static final int FEW = 1000;
  private static final int MANY = 1_000_000;
  private static final int MOST = 10_000_000;
  private static final int DROPOUTS = MOST / 10;
  private static final int SAMPLE = 1024;
  private static final int WARM_ROUNDS = 300;
  private static final int ROUNDS_PER_PASS = 20;

  private final Survey survey = new Survey();
  private final Path folder;
  private final int passes;

  private Main(Path folder, int passes) {
    this.folder = folder;
    this.passes = passes;
  }

  /** Takes {@code --quick}. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    boolean quick = List.of(arguments).equals(List.of("--quick"));
    if (arguments.length > 0 && !quick) {
      System.err.println("usage: run two-server [--quick]");
      System.exit(2);
    }
    try (Scratch scratch = Scratch.create()) {
      Main suite = new Main(scratch.path(), quick ? 5 : 25);
      suite.compareRosters();
      suite.compareWithPrio();
    }
    Decoding.measure();
  }

  private void compareRosters() {
    try (LightSide few = lightServer(FEW);
        LightSide many = lightServer(MANY)) {
      List<Double> fewSeconds = new ArrayList<>();
      List<Double> manySeconds = new ArrayList<>();
      for (int round = -WARM_ROUNDS; round < passes * ROUNDS_PER_PASS; round++) {
        fewSeconds.add(few.round(0));
        manySeconds.add(many.round(0));
      }
      few.checkLastRound();
      many.checkLastRound();
      double small = Report.median(fewSeconds.subList(WARM_ROUNDS, fewSeconds.size()));
      double large = Report.median(manySeconds.subList(WARM_ROUNDS, manySeconds.size()));
      Report.note(
          "the light server's round: %.2f ms for %,d devices, %.2f ms for %,d",
          1e3 * small, FEW, 1e3 * large, MANY);
      Report.ratio("light-1m/1k", large / small);
    }
  }

  /** The sides take turns. The baseline counts with its fastest pass, and Zeph with its median. */
  private void compareWithPrio() throws IOException, InterruptedException {
    HeavySide bits = new HeavySide(survey, survey.bits(), SAMPLE);
    HeavySide booleans = new HeavySide(survey, survey.booleans(), SAMPLE);
    List<Double> bitSeconds = new ArrayList<>();
    List<Double> booleanSeconds = new ArrayList<>();
    List<Double> lightSeconds = new ArrayList<>();
    double prio = Double.POSITIVE_INFINITY;
    try (LightSide light = lightServer(MOST)) {
      for (int pass = 0; pass < passes; pass++) {
        prio = Math.min(prio, prioSecondsPerReport());
        bitSeconds.add(bits.pass());
        booleanSeconds.add(booleans.pass());
        for (int round = 0; round < ROUNDS_PER_PASS; round++) {
          lightSeconds.add(light.round(DROPOUTS));
        }
      }
      light.checkLastRound();
    }
    double prioRound = prio * (MOST - DROPOUTS);
    Report.note("costs per report are scaled from a sample of %,d reports", SAMPLE);
    Report.note(
        "a Prio3 server: %.1f us a report, so %.0f s for %,d",
        1e6 * prio, prioRound, MOST - DROPOUTS);
    Report.note(
        "the light server's round: %.2f ms for %,d devices with %,d dropouts, on a roster that no"
            + " signed plan could carry",
        1e3 * Report.median(lightSeconds), MOST, DROPOUTS);
    bits.describe("32 bits", Report.median(bitSeconds));
    booleans.describe("a schema of 32 booleans", Report.median(booleanSeconds));
    Report.ratio("light/prio", Report.median(lightSeconds) / prioRound);
    Report.ratio("heavy/prio", Report.median(bitSeconds) / prio);
  }

  private LightSide lightServer(int devices) {
    return new LightSide(survey, folder.resolve("light-" + devices), devices);
  }

  /** The cost of the cheaper of its two servers. */
  private static double prioSecondsPerReport() throws IOException, InterruptedException {
    JsonNode costs =
        new ObjectMapper()
            .readTree(RustProgram.run("zeph-benchmarks/prio", List.of(Integer.toString(SAMPLE))));
    return 1e-9
        * Math.min(costs.required("leader_ns").asDouble(), costs.required("helper_ns").asDouble());
  }
}
