package io.zeph.cli.internal.function;

import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code zeph function}. */
@Command(name = "function", description = "Work with proved functions and their receipts.")
public final class FunctionCommand {
  private final Terminal terminal;

  public FunctionCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Save a stream's receipts from Kafka.")
  void receipts(@Mixin ReceiptDownload download) {
    download.run(terminal);
  }

  @Command(description = "Check receipts offline, and print what each proves.")
  void verify(@Mixin ReceiptCheck check) {
    check.run(terminal);
  }

  @Command(description = "Compile a schema's functions, and print the hashes that owners approve.")
  void check(@Mixin FunctionChoice choice) {
    for (ProvedFunction function : choice.in(choice.schema())) {
      terminal.out().println(function.name() + "  " + function.hash().hex());
    }
  }

  @Command(description = "Run a function on readings that you give, and print its outputs.")
  void run(@Mixin TrialRun trial) {
    trial.print(terminal.out());
  }

  @Command(description = "Show what a function reveals, how it is proved, and what that costs.")
  void explain(@Mixin FunctionChoice choice) {
    Schema schema = choice.schema();
    List<ProvedFunction> functions = choice.in(schema);
    for (int i = 0; i < functions.size(); i++) {
      terminal.out().print(i == 0 ? "" : "\n");
      new Explanation(schema, terminal.out()).print(functions.get(i));
    }
  }
}
