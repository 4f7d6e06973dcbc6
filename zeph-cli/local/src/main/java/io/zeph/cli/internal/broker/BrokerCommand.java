package io.zeph.cli.internal.broker;

import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code zeph broker}. */
@Command(
    name = "broker",
    description =
        "Run a single Kafka node on loopback, to try a deployment without installing Kafka.")
public final class BrokerCommand implements Runnable {
  private final Terminal terminal;

  @Option(
      names = "--data-dir",
      required = true,
      paramLabel = "DIR",
      description = "Where the topics are kept.")
  Path dataDir = Path.of("");

  @Option(names = "--port", paramLabel = "PORT", description = "Default: 9092.")
  int port = 9092;

  public BrokerCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    if (port < 0 || port > 0xffff) {
      throw new InvalidInputException("--port must be from 0 to 65535");
    }
    Map<String, String> listener = Map.of("listeners", "PLAINTEXT://127.0.0.1:" + port);
    Daemon.run(
        "broker",
        terminal,
        daemon -> daemon.open(() -> EmbeddedBroker.start(dataDir, listener)).bootstrapServers());
  }
}
