package io.zeph.benchmarks.proved;

import static io.zeph.crypto.internal.proof.ProofSystem.GROTH16;
import static io.zeph.crypto.internal.proof.ProofSystem.SIGMA;

import io.zeph.benchmarks.proved.Trial.Period;
import io.zeph.benchmarks.trustees.Report;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.ProofSystem;
import io.zeph.crypto.internal.proof.Shape;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The two back ends of proved functions against each other, and the cost model against both. */
public final class Main {
  private static final List<String> EXAMPLES =
      List.of("proved-bill", "tiered-bill", "pay-as-you-drive", "stress-study", "intrusion-alert");
  private static final int DAYS = 30;
  private static final int HALF_HOURS = 48;

  private final int passes;
  private double predictionError = 1;

  private Main(int passes) {
    this.passes = passes;
  }

  /** Takes {@code --quick}. */
  public static void main(String[] arguments) {
    boolean quick = List.of(arguments).equals(List.of("--quick"));
    if (arguments.length > 0 && !quick) {
      System.err.println("usage: run proved [--quick]");
      System.exit(2);
    }
    Main suite = new Main(quick ? 3 : 15);
    Report.note(
        "%-44s %9s %8s %7s %7s %8s %6s",
        "processor ms", "set-up", "prove", "verify", "of 64", "bytes", "error");
    suite.compareBackEnds();
    Report.ratio(
        "chosen/best", EXAMPLES.stream().mapToDouble(suite::chosenOverBest).max().orElseThrow());
    Report.ratio("prediction-error", suite.predictionError);
  }

  /** Each of 64 homes has its own readings and proofs. The back ends take turns. */
  private void compareBackEnds() {
    ProvedFunction bill = schemaOf("proved-bill").functions().get(0);
    Shape shape = new FunctionShape(bill, HALF_HOURS, DAYS).shape();
    List<Trial> trials =
        List.of(
            new Trial(Program.compile(shape, List.of(SIGMA))),
            new Trial(Program.compile(shape, List.of(GROTH16))));
    for (int home = 0; home < Trial.BATCH; home++) {
      long shift = home;
      long[] readings =
          LongStream.range(0, DAYS * HALF_HOURS)
              .map(i -> (37 * i * i + 11 * i + shift) % 901)
              .toArray();
      Period period =
          Period.of(shape, bill.parameters(), bill.tickMillis(), new long[][] {readings});
      for (Trial trial : trials) {
        if (!trial.prove(period).outputs().equals(List.of(plainBill(readings)))) {
          throw new IllegalStateException("a proved bill is wrong");
        }
      }
    }
    for (int pass = 0; pass < 2 * passes; pass++) {
      trials.forEach(Trial::verify);
    }
    Program.Costs sigma = report("a month, [SIGMA]", trials.get(0));
    Program.Costs groth = report("a month, [GROTH16]", trials.get(1));
    Report.ratio("prove-sigma/groth16", sigma.proveMillis() / groth.proveMillis());
    Report.ratio("verify-groth16/sigma", groth.batchedVerifyMillis() / sigma.batchedVerifyMillis());
    Report.ratio(
        "batched/single",
        Math.max(
            sigma.batchedVerifyMillis() / sigma.verifyMillis(),
            groth.batchedVerifyMillis() / groth.verifyMillis()));
  }

  private static long plainBill(long[] readings) {
    long bill = 0;
    for (int i = 0; i < readings.length; i++) {
      int slot = i % HALF_HOURS;
      bill +=
          readings[i] * (slot < 14 ? 10 : slot >= 32 && slot < 40 ? 30 : 20)
              + 15 * Math.max(readings[i] - 600, 0);
    }
    return bill;
  }

  /**
   * Measures every mix of back ends for an example's shortest window, and weighs them as the model
   * does.
   */
  private double chosenOverBest(String example) {
    Schema schema = schemaOf(example);
    ProvedFunction function = schema.functions().get(0);
    FunctionShape shape =
        FunctionShape.of(schema, function, schema.windowsOf(function).get(0)).orElseThrow();
    Random random = new Random(1);
    List<Period> periods =
        IntStream.range(0, passes).mapToObj(pass -> period(shape, random)).toList();
    int statements =
        (int)
            shape.program().statements().stream().filter(each -> each.system().isPresent()).count();
    double best = Double.POSITIVE_INFINITY;
    double chosen = Double.NaN;
    for (int mix = 0; mix < 1 << statements; mix++) {
      List<ProofSystem> forced = new ArrayList<>();
      for (int statement = 0; statement < statements; statement++) {
        forced.add((mix >> statement & 1) == 0 ? SIGMA : GROTH16);
      }
      Trial trial = new Trial(Program.compile(shape.shape(), forced));
      for (Period period : periods) {
        trial.prove(period);
        trial.verify();
      }
      boolean isChosen = trial.program().digest().equals(shape.program().digest());
      double cost = report(example + ", " + forced + (isChosen ? " *" : ""), trial).weighted();
      best = Math.min(best, cost);
      chosen = isChosen ? cost : chosen;
    }
    return chosen / best;
  }

  /** Readings near the middle of their bounds, on which every example's checks hold. */
  private static Period period(FunctionShape shape, Random random) {
    ProvedFunction function = shape.function();
    long[][] readings = new long[function.inputs().size()][];
    for (int i = 0; i < readings.length; i++) {
      ProvedFunction.Input input = function.inputs().get(i);
      long middle = (input.min() + input.max()) / 2;
      readings[i] =
          random
              .longs(
                  (long) shape.batchTicks() * shape.batches(),
                  middle,
                  Math.min(middle + 1000, input.max()) + 1)
              .toArray();
    }
    return Period.of(shape.shape(), function.parameters(), function.tickMillis(), readings);
  }

  /** None of these programs is among those that the model was fitted to. */
  private Program.Costs report(String name, Trial trial) {
    Program.Costs costs = trial.measured();
    predictionError = Math.max(predictionError, trial.predictionError());
    Report.note(
        "%-44s %,9.0f %,8.1f %7.1f %7.2f %,8d %6.2f",
        name,
        costs.setupMillis(),
        costs.proveMillis(),
        costs.verifyMillis(),
        costs.batchedVerifyMillis(),
        costs.proofBytes(),
        trial.predictionError());
    return costs;
  }

  private static Schema schemaOf(String example) {
    Path file = Path.of(System.getProperty("zeph.root", "."), "examples", example, "schema.yaml");
    return SchemaParser.parse(file.toString(), TextFiles.read(file));
  }
}
