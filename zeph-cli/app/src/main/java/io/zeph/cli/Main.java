package io.zeph.cli;

import io.zeph.cli.internal.broker.BrokerCommand;
import io.zeph.cli.internal.controller.ControllerCommand;
import io.zeph.cli.internal.controller.OwnerCommand;
import io.zeph.cli.internal.controller.PolicyCommand;
import io.zeph.cli.internal.controller.StreamCommand;
import io.zeph.cli.internal.controller.TrusteeCommand;
import io.zeph.cli.internal.demo.DemoCommand;
import io.zeph.cli.internal.deployment.LocalReplayFolders;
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
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.cli.internal.topics.TopicsCommand;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** The {@code zeph} command. */
public final class Main {
  private Main() {}

  /** Every subcommand, in the order that the help shows them. */
  private static List<Object> commands(Terminal terminal) {
    ReplayFolders folders = new LocalReplayFolders(terminal);
    return List.of(
        new DemoCommand(terminal),
        new InitCommand(terminal),
        new ReplayCommand(terminal),
        new ProduceCommand(terminal),
        new ServerCommand(terminal),
        new SqlCommand(terminal),
        new ControllerCommand(terminal),
        new OwnerCommand(terminal),
        new StreamCommand(terminal),
        new PolicyCommand(terminal),
        new TrusteeCommand(terminal),
        new RecipientCommand(terminal),
        new HistoryCommand(terminal, folders),
        new GrantCommand(terminal, folders),
        new RetentionCommand(terminal, folders),
        new TopicsCommand(terminal),
        new IssuerCommand(terminal),
        new KeyCommand(terminal),
        new TokenCommand(terminal, DefaultPorts.SERVER),
        new HealthCommand(terminal, DefaultPorts.SERVER),
        new BrokerCommand(terminal));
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
