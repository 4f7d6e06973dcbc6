package io.zeph.cli.internal.demo;

import io.zeph.cli.internal.deployment.DeploymentFolder;
import io.zeph.cli.internal.deployment.LocalDeployment;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Random;
import picocli.CommandLine.Command;

/** {@code zeph demo}. */
@Command(
    name = "demo",
    description = "Run the main job on generated readings, and show what each party sees.")
public final class DemoCommand implements Runnable {
  private final Terminal terminal;

  public DemoCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    try (Cleanup cleanup = new Cleanup()) {
      Path folder = cleanup.tempDirectory("zeph-demo-");
      terminal.progress().step("Starting Kafka and the transformer");
      LocalDeployment deployment =
          cleanup.open(() -> LocalDeployment.start(DeploymentFolder.create(folder, "demo", null)));
      LocalDate yesterday = LocalDate.now(ZoneOffset.UTC).minusDays(1);
      new Demo(deployment, terminal, GeneratedHomes.readings(yesterday, new Random())).run();
    }
  }
}
