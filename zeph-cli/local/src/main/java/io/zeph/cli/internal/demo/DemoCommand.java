package io.zeph.cli.internal.demo;

import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code zeph demo}. */
@Command(
    name = "demo",
    description = "Run the main job on generated readings, and show what each party sees.")
public final class DemoCommand implements Runnable {
  private final Terminal terminal;

  static final class Serving {
    @Option(
        names = "--serve",
        required = true,
        description = "Keep a live fleet running, and print sign-in links for the two web pages.")
    boolean serve;

    @Option(
        names = "--http-port",
        paramLabel = "PORT",
        description = "The console's port on loopback. Default: 8780.")
    int consolePort = DefaultPorts.SERVER;

    @Option(
        names = "--privacy-port",
        paramLabel = "PORT",
        description = "The privacy page's port on loopback. Default: any free one.")
    int privacyPort;
  }

  @ArgGroup(exclusive = false)
  @Nullable Serving serving;

  public DemoCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    if (serving == null) {
      runOnce();
    } else {
      serve(port("--http-port", serving.consolePort), port("--privacy-port", serving.privacyPort));
    }
  }

  private void runOnce() {
    try (Cleanup cleanup = new Cleanup()) {
      DeploymentFolder folder = createFolder(cleanup);
      LocalDeployment deployment =
          cleanup.open(() -> LocalDeployment.startReplay(folder, GeneratedHomes.COUNT));
      LocalDate yesterday = LocalDate.now(ZoneOffset.UTC).minusDays(1);
      new Demo(deployment, terminal, GeneratedHomes.readings(yesterday, new Random())).run();
    }
  }

  private void serve(int consolePort, int privacyPort) {
    Daemon.run(
        "demo",
        terminal,
        daemon -> {
          DeploymentFolder folder = createFolder(daemon.parts());
          LocalDeployment deployment =
              daemon.open(() -> LocalDeployment.start(folder, UnaryOperator.identity()));
          terminal.progress().step("Enrolling owners");
          LiveDemo demo = LiveDemo.start(daemon, deployment, consolePort, privacyPort);
          terminal.progress().clear();
          terminal.out().println(demo.welcome());
          terminal.out().flush();
          return demo.console().url();
        });
  }

  private DeploymentFolder createFolder(Cleanup cleanup) {
    Path folder = cleanup.tempDirectory("zeph-demo-");
    terminal.progress().step("Starting Kafka and the transformer");
    return DeploymentFolder.create(folder, "demo", null);
  }

  private static int port(String option, int port) {
    if (port < 0 || port > 0xffff) {
      throw new InvalidInputException(option + " must be from 0 to 65535");
    }
    return port;
  }
}
