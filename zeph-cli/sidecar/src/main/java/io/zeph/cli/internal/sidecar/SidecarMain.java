package io.zeph.cli.internal.sidecar;

import io.zeph.cli.internal.controller.ControllerCommand;
import io.zeph.cli.internal.controller.OwnerCommand;
import io.zeph.cli.internal.controller.PolicyCommand;
import io.zeph.cli.internal.controller.StreamCommand;
import io.zeph.cli.internal.controller.TrusteeCommand;
import io.zeph.cli.internal.history.GrantCommand;
import io.zeph.cli.internal.history.HistoryCommand;
import io.zeph.cli.internal.history.ReplayFolders;
import io.zeph.cli.internal.history.RetentionCommand;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.HealthCommand;
import io.zeph.cli.internal.http.TokenCommand;
import io.zeph.cli.internal.identity.IssuerCommand;
import io.zeph.cli.internal.identity.KeyCommand;
import io.zeph.cli.internal.terminal.CommandRunner;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The {@code zeph} command of the controller archive. */
public final class SidecarMain {
  private static final List<String> ONLY_IN_FULL_ARCHIVE =
      List.of(
          "demo", "init", "replay", "produce", "server", "sql", "recipient", "topics", "broker");

  private SidecarMain() {}

  public static void main(String[] args) {
    CommandRunner.runAndExit(SidecarMain::commands, args);
  }

  /** Every subcommand, in the order that the help shows them. */
  public static List<Object> commands(Terminal terminal) {
    ReplayFolders folders =
        (folder, cleanup) -> {
          throw needsFullArchive("--data-dir");
        };
    Stream<Object> present =
        Stream.of(
            new ControllerCommand(terminal),
            new OwnerCommand(terminal),
            new StreamCommand(terminal),
            new PolicyCommand(terminal),
            new TrusteeCommand(terminal),
            new HistoryCommand(terminal, folders),
            new GrantCommand(terminal, folders),
            new RetentionCommand(terminal, folders),
            new IssuerCommand(terminal),
            new KeyCommand(terminal),
            new TokenCommand(terminal, DefaultPorts.SERVER),
            new HealthCommand(terminal, DefaultPorts.SERVER));
    return Stream.concat(present, ONLY_IN_FULL_ARCHIVE.stream().map(SidecarMain::absent)).toList();
  }

  /** A hidden command that says where to find the real one, whatever its arguments. */
  private static CommandLine absent(String name) {
    Runnable refusal =
        () -> {
          throw needsFullArchive("zeph " + name);
        };
    CommandSpec spec = CommandSpec.wrapWithoutInspection(refusal).name(name);
    spec.usageMessage().hidden(true).description(needsFullArchive("zeph " + name).getMessage());
    return new CommandLine(spec).setUnmatchedArgumentsAllowed(true);
  }

  private static InvalidInputException needsFullArchive(String what) {
    return new InvalidInputException(
        what
            + " needs the full archive, zeph-VERSION.tar.gz; this one runs controllers and"
            + " trustees");
  }
}
