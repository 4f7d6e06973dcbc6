package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.ConfigOption;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.http.SchemaBody;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.controller.PrivacyController;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code zeph controller}. */
@Command(
    name = "controller",
    synopsisSubcommandLabel = "[COMMAND]",
    description = "Run a privacy controller for one or many owners, with an HTTP API.")
public final class ControllerCommand implements Runnable {
  private final Terminal terminal;

  @Mixin ConfigOption config = new ConfigOption();

  public ControllerCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Settings settings = load(config);
    Daemon.run("controller", terminal, daemon -> ControllerDaemon.start(daemon, settings).url());
  }

  @Command(description = "Give a running controller its own copy of a schema.")
  void register(
      @Parameters(paramLabel = "SCHEMA", description = "A YAML file.") Path file,
      @Mixin EndpointOptions endpoint) {
    JsonNode schema = connect(endpoint).send("POST", OperatorRoutes.SCHEMAS, SchemaBody.read(file));
    terminal
        .progress()
        .note(
            "Schema " + schema.path("name").asText() + " is at version " + schema.path("version"));
  }

  @Command(description = "Download a running controller's ledger. Its secrets stay encrypted.")
  void backup(
      @Parameters(paramLabel = "FILE", description = "The file to create.") Path file,
      @Mixin EndpointOptions endpoint)
      throws IOException {
    BackupRoute.download(connect(endpoint), file);
  }

  @Command(
      description =
          "Put a backup into the empty dataDir, or the empty schema, of a controller that is not"
              + " running.")
  void restore(
      @Parameters(paramLabel = "FILE", description = "The backup.") Path file,
      @Mixin ConfigOption target) {
    Settings settings = load(target);
    Path dataDir = settings.get(CommonSettings.DATA_DIR);
    LedgerSettings.postgres(settings)
        .ifPresentOrElse(
            database -> PrivacyController.restore(file, dataDir, database),
            () -> PrivacyController.restore(file, dataDir));
    terminal
        .progress()
        .note(
            "Restored. At its next start the controller catches up from its journal. If it cannot,"
                + " its streams are suspended, and zeph health says why.");
  }

  @Command(
      name = "confirm-all",
      description =
          "End the suspension of all streams after a restore, without their owners. First repeat"
              + " each withdrawal, erasure and new device since the backup.")
  void confirmAll(@Mixin EndpointOptions endpoint) {
    ConfirmationRoute.send(connect(endpoint));
  }

  @Command(
      name = "move-ledger",
      description =
          "Move the ledger of a controller that is not running from its dataDir to its ledger.url.")
  void moveLedger(@Mixin ConfigOption target) {
    LedgerSettings.move(terminal, load(target), PrivacyController::moveLedger);
  }

  private Settings load(ConfigOption option) {
    return option.load(terminal, ControllerSettings.PREFIX, ControllerSettings.KEYS);
  }

  private ApiClient connect(EndpointOptions endpoint) {
    return endpoint.connect(terminal, DefaultPorts.CONTROLLER);
  }
}
