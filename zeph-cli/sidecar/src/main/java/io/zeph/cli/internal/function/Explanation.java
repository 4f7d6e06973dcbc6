package io.zeph.cli.internal.function;

import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.ProofSystem;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;

/** Prints what an owner approves with a function, and how it is proved. */
final class Explanation {
  private final Schema schema;
  private final PrintWriter out;

  Explanation(Schema schema, PrintWriter out) {
    this.schema = schema;
    this.out = out;
  }

  void print(ProvedFunction function) {
    line("Function %s(%s)", function.name(), String.join(", ", function.attributes()));
    line("Hash     %s", function.hash().hex());
    out.println();
    List<String> source = function.source().lines().toList();
    for (int i = 0; i < source.size(); i++) {
      line("%4d  %s", i + 1, source.get(i).replace('\t', ' '));
    }
    for (PolicyOption option : schema.options()) {
      FunctionOffer offer = option.offer();
      if (offer != null && option.offers(function.name())) {
        printOffer(option.name(), offer);
      }
    }
    for (TimeLength window : schema.windowsOf(function)) {
      FunctionShape shape = FunctionShape.of(schema, function, window).orElseThrow();
      out.println();
      line("Windows of %s, with up to %,d ticks", window, shape.batchTicks() * shape.batches());
      printDisclosure(shape.program());
      printProof(shape);
    }
  }

  private void printOffer(String offeredAs, FunctionOffer offer) {
    String option = offeredAs + ", in " + offer.zone();
    out.println();
    if (offer.leastTicks() > 0) {
      line(
          "Option %s: with any parameters that treat each reading like at least %d others",
          option, offer.leastTicks() - 1);
    } else if (offer.function().parameters().isEmpty()) {
      line("Option %s", option);
    } else {
      line("Option %s: with these parameters only", option);
      offer
          .function()
          .parameters()
          .forEach(
              (name, values) ->
                  line("  %s: %s", name, values.size() == 1 ? values.get(0) : values));
    }
  }

  private void printDisclosure(Program program) {
    for (Program.Output output : program.outputs()) {
      line("  Output    %s, from %,d to %,d", output.name(), output.min(), output.max());
    }
    // A bound must not be rounded down.
    line("  Reveals   at most %.1f bits a window", Math.ceil(10 * program.leakageBits()) / 10);
    line(
        "  Gaps      %s",
        program.pricesMissing() ? "are priced by the function" : "withhold the window");
  }

  private void printProof(FunctionShape shape) {
    Program program = shape.program();
    line("  Device    commits to each batch of %,d ticks", shape.batchTicks());
    for (Program.Statement statement : program.statements()) {
      line("  Line %-4d %s", statement.line(), placeOf(statement));
    }
    Program.Costs costs = program.costs();
    line(
        "  Predicted %,.0f ms to prove; %,.1f ms to verify, or %,.1f ms in a batch; %,d bytes",
        costs.proveMillis(), costs.verifyMillis(), costs.batchedVerifyMillis(), costs.proofBytes());
    if (program.needsSetup()) {
      line(
          "  Set-up    needed, by `zeph issuer setup`, in about %,.0f s",
          Math.ceil(costs.setupMillis() / 1000));
    } else {
      line("  Set-up    not needed");
    }
  }

  private static String placeOf(Program.Statement statement) {
    if (!statement.readsPrivate()) {
      return "server: it reads only public values";
    }
    return statement
        .system()
        .map(
            system ->
                system == ProofSystem.SIGMA
                    ? "controller: Sigma proof"
                    : "controller: Groth16 proof")
        .orElse("controller: needs no constraints of its own");
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation's library is not a dependency.
  private void line(String format, Object... values) {
    out.println(SafeText.of(String.format(Locale.ROOT, format, values)).stripTrailing());
  }
}
