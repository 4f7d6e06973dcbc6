package io.zeph.benchmarks.fleet;

import io.zeph.benchmarks.e2e.Scratch;
import io.zeph.cli.internal.broker.EmbeddedBroker;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/** A utility's fleet through a real broker, with each host in a process of its own. */
@CommandLine.Command(name = "zeph-benchmarks/run fleet")
public final class Main implements Callable<Integer> {
  @CommandLine.Option(
      names = "--quick",
      description = "Measure three windows of each kind, not ten.")
  boolean quick;

  @CommandLine.Option(
      names = "--owners",
      description = "The size of the fleet; 200,000 by default.")
  int owners = 200_000;

  @CommandLine.Option(
      names = "--ratios-only",
      description = "Leave out the restarts and the second transformer.")
  boolean ratiosOnly;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Main()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (owners < 200) {
      System.err.println("A fleet needs at least 200 owners.");
      return 2;
    }
    try (Scratch scratch = Scratch.create();
        EmbeddedBroker broker = EmbeddedBroker.start(scratch.path().resolve("broker"))) {
      Launcher launcher = Launcher.install(scratch.path(), broker.bootstrapServers());
      new Suite(launcher, owners, quick ? 3 : 10, !ratiosOnly).run();
    }
    return 0;
  }
}
