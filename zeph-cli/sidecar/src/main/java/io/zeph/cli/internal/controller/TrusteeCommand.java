package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.ConfigOption;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.daemon.Daemon;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.controller.Trustee;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph trustee}. */
@Command(
    name = "trustee",
    synopsisSubcommandLabel = "[COMMAND]",
    description = "Run a trustee, which unmasks one set of owners for each window.")
public final class TrusteeCommand implements Runnable {
  private final Terminal terminal;

  @Mixin ConfigOption config = new ConfigOption();

  public TrusteeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    Settings settings = load(config);
    Daemon.run("trustee", terminal, daemon -> TrusteeDaemon.start(daemon, settings).url());
  }

  @Command(
      description =
          "Make the keys of a trustee that is not running, unless it has some, and print a"
              + " certificate request for the issuer.")
  void request(
      @Option(
              names = "--name",
              required = true,
              paramLabel = "NAME",
              description = "What owners call it in their policies.")
          String name,
      @Mixin ConfigOption target) {
    terminal
        .out()
        .print(
            Trustee.certificateRequest(ControllerSettings.controller(load(target)).build(), name));
  }

  @Command(description = "Download a running trustee's ledger. Its key stays encrypted.")
  void backup(
      @Parameters(paramLabel = "FILE", description = "The file to create.") Path file,
      @Mixin EndpointOptions endpoint)
      throws IOException {
    BackupRoute.download(endpoint.connect(terminal, DefaultPorts.TRUSTEE), file);
  }

  @Command(
      description =
          "Put a backup into the empty dataDir, or the empty schema, of a trustee that is not"
              + " running.")
  void restore(
      @Parameters(paramLabel = "FILE", description = "The backup.") Path file,
      @Mixin ConfigOption target) {
    Settings settings = load(target);
    Path dataDir = settings.get(CommonSettings.DATA_DIR);
    LedgerSettings.postgres(settings)
        .ifPresentOrElse(
            database -> Trustee.restore(file, dataDir, database),
            () -> Trustee.restore(file, dataDir));
    terminal
        .progress()
        .note(
            "Restored. At its next start the trustee catches up from its journal. If it cannot, it"
                + " is suspended, and zeph health says why.");
  }

  @Command(
      description =
          "End a trustee's suspension after a restore. First give it the issuer's latest revocation"
              + " list.")
  void confirm(@Mixin EndpointOptions endpoint) {
    ConfirmationRoute.send(endpoint.connect(terminal, DefaultPorts.TRUSTEE));
  }

  @Command(
      name = "move-ledger",
      description =
          "Move the ledger of a trustee that is not running from its dataDir to its ledger.url.")
  void moveLedger(@Mixin ConfigOption target) {
    LedgerSettings.move(terminal, load(target), Trustee::moveLedger);
  }

  private Settings load(ConfigOption option) {
    return option.load(terminal, TrusteeDaemon.PREFIX, ControllerSettings.TRUSTEE_KEYS);
  }
}
