package io.zeph.cli.internal.terminal;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses the arguments, runs a subcommand, and turns its failure into one line and a code. */
public final class CommandRunner {
  public static final int DONE = 0;
  public static final int FAILED = 1;
  public static final int BAD_INPUT = 2;
  public static final int REFUSED = 3;

  @Command(
      name = "zeph",
      description =
          "Population statistics from encrypted Kafka streams, under each owner's policy.",
      synopsisSubcommandLabel = "COMMAND",
      mixinStandardHelpOptions = true,
      scope = ScopeType.INHERIT,
      sortOptions = false,
      sortSynopsis = false,
      usageHelpWidth = 100,
      exitCodeListHeading = "%nExit codes:%n",
      exitCodeList = {
        "0:done",
        "1:failure at run time",
        "2:bad input or usage",
        "3:refused by policy"
      })
  private static final class Root {}

  private CommandRunner() {}

  /** Runs a command on the process's own streams, and ends the process with its code. */
  public static void runAndExit(Function<Terminal, List<Subcommand>> commands, String... args) {
    Terminal terminal = Terminal.ofProcess();
    // Only results belong on stdout, whatever a library may print.
    System.setOut(System.err);
    Logging.configure(terminal.environment()).forEach(terminal::warn);
    int code = run(commands.apply(terminal), terminal, args);
    ClassArchive.update(code == DONE);
    System.exit(code);
  }

  /** Runs the one of {@code commands} that the arguments name. */
  public static int run(List<Subcommand> commands, Terminal terminal, String... args) {
    try {
      int code = execute(parser(commands, terminal, args), terminal, args);
      terminal.out().flush();
      return code;
    } catch (RuntimeException | Error e) {
      return report(e, terminal);
    }
  }

  private static CommandLine parser(List<Subcommand> commands, Terminal terminal, String[] args) {
    CommandLine parser = new CommandLine(new Root());
    String version = CommandRunner.class.getPackage().getImplementationVersion();
    parser.getCommandSpec().version("zeph " + Objects.requireNonNullElse(version, "(unpackaged)"));
    for (Subcommand command : commands) {
      command.addTo(parser, List.of(args));
    }
    return parser
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setColorScheme(Help.defaultColorScheme(Help.Ansi.OFF))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false);
  }

  private static int execute(CommandLine parser, Terminal terminal, String[] args) {
    if (args.length == 0) {
      parser.usage(terminal.err());
      return BAD_INPUT;
    }
    return new CommandLine.RunLast().execute(parser.parseArgs(args));
  }

  private static int report(Throwable thrown, Terminal terminal) {
    Throwable failure = unwrap(thrown);
    if (failure instanceof ClosedPipeException) {
      return DONE;
    }
    if (Cleanup.isExiting()) {
      // A signal closed the command's resources under it: the failure says nothing new.
      return FAILED;
    }
    try {
      terminal.out().flush();
    } catch (ClosedPipeException | ZephException e) {
      failure.addSuppressed(new ZephException("results were lost as well", e));
    }
    terminal.error(describe(failure));
    if (terminal.debug()) {
      failure.printStackTrace(terminal.err());
      terminal.err().flush();
    }
    if (failure instanceof InvalidInputException || failure instanceof ParameterException) {
      return BAD_INPUT;
    }
    return failure instanceof PolicyRefusedException ? REFUSED : FAILED;
  }

  private static Throwable unwrap(Throwable failure) {
    boolean wrapper =
        failure instanceof CommandLine.ExecutionException
            || failure instanceof ExecutionException
            || failure instanceof CompletionException
            || failure instanceof UncheckedIOException;
    Throwable cause = failure.getCause();
    return wrapper && cause != null ? unwrap(cause) : failure;
  }

  private static String describe(Throwable failure) {
    if (failure instanceof ParameterException usage) {
      String guess =
          usage instanceof UnmatchedArgumentException unmatched
                  && !unmatched.getSuggestions().isEmpty()
              ? "; did you mean " + unmatched.getSuggestions().get(0) + "?"
              : "";
      String command = usage.getCommandLine().getCommandSpec().qualifiedName();
      return usage.getMessage() + guess + " (see " + command + " --help)";
    }
    if (failure instanceof ZephException) {
      return String.valueOf(failure.getMessage());
    }
    if (failure instanceof OutOfMemoryError) {
      return "out of memory; allow more, for example with ZEPH_JAVA_OPTS=-Xmx2g";
    }
    return "unexpected failure: " + failure + " (ZEPH_DEBUG=1 shows where)";
  }
}
