package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.terminal.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code zeph health}. */
@Command(name = "health", description = "Exit with 0 if a daemon is ready. Needs no token.")
public final class HealthCommand implements Runnable {
  private final Terminal terminal;
  private final int defaultPort;

  @Mixin EndpointOptions endpoint = new EndpointOptions();
  @Mixin WaitOption wait = new WaitOption();

  public HealthCommand(Terminal terminal, int defaultPort) {
    this.terminal = terminal;
    this.defaultPort = defaultPort;
  }

  @Override
  public void run() {
    ApiClient daemon = endpoint.client(terminal, defaultPort, null);
    wait.retry(
        () -> {
          JsonNode health = daemon.get("/health/ready");
          if (health.has("warning")) {
            terminal.progress().note(health.path("warning").asText());
          }
        });
    terminal.out().println("ready");
  }
}
