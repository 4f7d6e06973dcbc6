package io.zeph.cli.internal.history;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.terminal.Cleanup;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say where an owner's controller is: behind its API, or in a replay's folder. */
final class ControllerOptions {
  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      order = 99,
      description = "Start the deployment that zeph replay kept here, and call no daemon.")
  @Nullable Path dataDir;

  @Mixin EndpointOptions endpoint = new EndpointOptions();

  /** Starts the folder's deployment, if one is named. */
  Optional<ReplayFolders.Running> start(ReplayFolders folders, Cleanup cleanup) {
    return Optional.ofNullable(dataDir).map(folder -> folders.start(folder, cleanup));
  }

  <B> JsonNode run(
      Terminal terminal,
      ReplayFolders folders,
      Operation<B> operation,
      String owner,
      String name,
      @Nullable B body) {
    try (Cleanup cleanup = new Cleanup()) {
      return start(folders, cleanup)
          .map(local -> runLocally(local, operation, owner, name, body))
          .orElseGet(() -> call(terminal, operation, owner, name, body));
    }
  }

  <B> JsonNode call(
      Terminal terminal, Operation<B> operation, String owner, String name, @Nullable B body) {
    return endpoint
        .connect(terminal, DefaultPorts.CONTROLLER)
        .send(operation.method(), ApiClient.path(operation.path(), owner, name), body);
  }

  private static <B> JsonNode runLocally(
      ReplayFolders.Running local,
      Operation<B> operation,
      String owner,
      String name,
      @Nullable B body) {
    if (operation.isOnStream()
        && local.controller().streams(owner).stream().noneMatch(each -> each.id().equals(name))) {
      throw new InvalidInputException("there is no stream " + Suggestions.quote(name));
    }
    return ApiJson.MAPPER.valueToTree(
        operation
            .action()
            .apply(local.controller().history(), owner, name, () -> Objects.requireNonNull(body)));
  }
}
