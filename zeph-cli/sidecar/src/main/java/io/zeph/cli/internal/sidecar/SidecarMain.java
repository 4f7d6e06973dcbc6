package io.zeph.cli.internal.sidecar;

import io.zeph.cli.internal.controller.AuditCommand;
import io.zeph.cli.internal.controller.ControllerCommand;
import io.zeph.cli.internal.controller.OwnerCommand;
import io.zeph.cli.internal.controller.PolicyCommand;
import io.zeph.cli.internal.controller.StreamCommand;
import io.zeph.cli.internal.controller.TrusteeCommand;
import io.zeph.cli.internal.function.FunctionCommand;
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
import io.zeph.cli.internal.terminal.Subcommand;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import java.util.List;
import java.util.stream.Stream;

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
  public static List<Subcommand> commands(Terminal terminal) {
    ReplayFolders folders =
        (folder, cleanup) -> {
          throw needsFullArchive("--data-dir");
        };
    Stream<Subcommand> present =
        Stream.of(
            Subcommand.of(ControllerCommand.class, () -> new ControllerCommand(terminal)),
            Subcommand.of(OwnerCommand.class, () -> new OwnerCommand(terminal)),
            Subcommand.of(StreamCommand.class, () -> new StreamCommand(terminal)),
            Subcommand.of(PolicyCommand.class, () -> new PolicyCommand(terminal)),
            Subcommand.of(AuditCommand.class, () -> new AuditCommand(terminal)),
            Subcommand.of(TrusteeCommand.class, () -> new TrusteeCommand(terminal)),
            Subcommand.of(FunctionCommand.class, () -> new FunctionCommand(terminal)),
            Subcommand.of(HistoryCommand.class, () -> new HistoryCommand(terminal, folders)),
            Subcommand.of(GrantCommand.class, () -> new GrantCommand(terminal, folders)),
            Subcommand.of(RetentionCommand.class, () -> new RetentionCommand(terminal, folders)),
            Subcommand.of(IssuerCommand.class, () -> new IssuerCommand(terminal)),
            Subcommand.of(KeyCommand.class, () -> new KeyCommand(terminal)),
            Subcommand.of(
                TokenCommand.class, () -> new TokenCommand(terminal, DefaultPorts.SERVER)),
            Subcommand.of(
                HealthCommand.class, () -> new HealthCommand(terminal, DefaultPorts.SERVER)));
    return Stream.concat(present, ONLY_IN_FULL_ARCHIVE.stream().map(SidecarMain::absent)).toList();
  }

  /** A hidden command that says where to find the real one. */
  private static Subcommand absent(String name) {
    return Subcommand.refusing(name, needsFullArchive("zeph " + name));
  }

  private static InvalidInputException needsFullArchive(String what) {
    return new InvalidInputException(
        what
            + " needs the full archive, zeph-VERSION.tar.gz; this one runs controllers and"
            + " trustees");
  }
}
