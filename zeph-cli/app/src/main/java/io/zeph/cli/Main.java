package io.zeph.cli;

import io.zeph.cli.internal.broker.BrokerCommand;
import io.zeph.cli.internal.controller.AuditCommand;
import io.zeph.cli.internal.controller.ControllerCommand;
import io.zeph.cli.internal.controller.OwnerCommand;
import io.zeph.cli.internal.controller.PolicyCommand;
import io.zeph.cli.internal.controller.StreamCommand;
import io.zeph.cli.internal.controller.TrusteeCommand;
import io.zeph.cli.internal.demo.DemoCommand;
import io.zeph.cli.internal.deployment.LocalReplayFolders;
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
import io.zeph.cli.internal.init.InitCommand;
import io.zeph.cli.internal.produce.ProduceCommand;
import io.zeph.cli.internal.recipient.RecipientCommand;
import io.zeph.cli.internal.replay.ReplayCommand;
import io.zeph.cli.internal.server.ServerCommand;
import io.zeph.cli.internal.server.SqlCommand;
import io.zeph.cli.internal.terminal.CommandRunner;
import io.zeph.cli.internal.terminal.Subcommand;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.cli.internal.topics.TopicsCommand;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** The {@code zeph} command. */
public final class Main {
  private Main() {}

  /** Every subcommand, in the order that the help shows them. */
  private static List<Subcommand> commands(Terminal terminal) {
    ReplayFolders folders = new LocalReplayFolders(terminal);
    return List.of(
        Subcommand.of(DemoCommand.class, () -> new DemoCommand(terminal)),
        Subcommand.of(InitCommand.class, () -> new InitCommand(terminal)),
        Subcommand.of(ReplayCommand.class, () -> new ReplayCommand(terminal)),
        Subcommand.of(ProduceCommand.class, () -> new ProduceCommand(terminal)),
        Subcommand.of(ServerCommand.class, () -> new ServerCommand(terminal)),
        Subcommand.of(SqlCommand.class, () -> new SqlCommand(terminal)),
        Subcommand.of(ControllerCommand.class, () -> new ControllerCommand(terminal)),
        Subcommand.of(OwnerCommand.class, () -> new OwnerCommand(terminal)),
        Subcommand.of(StreamCommand.class, () -> new StreamCommand(terminal)),
        Subcommand.of(PolicyCommand.class, () -> new PolicyCommand(terminal)),
        Subcommand.of(AuditCommand.class, () -> new AuditCommand(terminal)),
        Subcommand.of(TrusteeCommand.class, () -> new TrusteeCommand(terminal)),
        Subcommand.of(RecipientCommand.class, () -> new RecipientCommand(terminal)),
        Subcommand.of(FunctionCommand.class, () -> new FunctionCommand(terminal)),
        Subcommand.of(HistoryCommand.class, () -> new HistoryCommand(terminal, folders)),
        Subcommand.of(GrantCommand.class, () -> new GrantCommand(terminal, folders)),
        Subcommand.of(RetentionCommand.class, () -> new RetentionCommand(terminal, folders)),
        Subcommand.of(TopicsCommand.class, () -> new TopicsCommand(terminal)),
        Subcommand.of(IssuerCommand.class, () -> new IssuerCommand(terminal)),
        Subcommand.of(KeyCommand.class, () -> new KeyCommand(terminal)),
        Subcommand.of(TokenCommand.class, () -> new TokenCommand(terminal, DefaultPorts.SERVER)),
        Subcommand.of(HealthCommand.class, () -> new HealthCommand(terminal, DefaultPorts.SERVER)),
        Subcommand.of(BrokerCommand.class, () -> new BrokerCommand(terminal)));
  }

  /** Runs a command and exits with its code. */
  public static void main(String[] args) {
    CommandRunner.runAndExit(Main::commands, args);
  }

  /**
   * Runs a command in this process, with an empty environment.
   *
   * @param out receives results, in UTF-8
   * @param err receives progress and errors, in UTF-8
   * @return 0 if done, 1 for a failure, 2 for bad input or usage, 3 if refused by policy
   */
  public static int run(String[] args, OutputStream out, OutputStream err) {
    Terminal terminal = new Terminal(out, err, /* interactive= */ false, Map.of());
    return CommandRunner.run(commands(terminal), terminal, args);
  }
}
