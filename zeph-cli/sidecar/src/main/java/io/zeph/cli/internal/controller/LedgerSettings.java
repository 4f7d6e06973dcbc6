package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.Setting;
import io.zeph.cli.internal.config.Settings;
import io.zeph.cli.internal.daemon.CommonSettings;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.controller.PostgresConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The keys that put a controller's or trustee's ledger into PostgreSQL. */
final class LedgerSettings {
  private static final Setting<PostgresConfig.Builder> URL =
      Setting.text("ledger.url").map(PostgresConfig::builder);
  private static final Setting<String> USER = Setting.text("ledger.user");
  private static final Setting<String> PASSWORD = Setting.text("ledger.password");
  private static final Setting<Path> PASSWORD_FILE = Setting.path("ledger.passwordFile");
  private static final Setting<String> SCHEMA = Setting.text("ledger.schema");
  private static final Setting<Duration> TAKEOVER = Setting.duration("ledger.takeoverAfter");

  static final List<Setting<?>> KEYS =
      List.of(URL, USER, PASSWORD, PASSWORD_FILE, SCHEMA, TAKEOVER);

  private LedgerSettings() {}

  /** Empty for a ledger in the data directory. */
  static Optional<PostgresConfig> postgres(Settings settings) {
    return KEYS.stream().anyMatch(key -> settings.find(key).isPresent())
        ? Optional.of(required(settings))
        : Optional.empty();
  }

  static void move(Terminal terminal, Settings settings, BiConsumer<Path, PostgresConfig> mover) {
    Path dataDir = settings.get(CommonSettings.DATA_DIR);
    mover.accept(dataDir, required(settings));
    terminal
        .progress()
        .note("Moved. The old file stays in " + dataDir + " as a backup, until you delete it.");
  }

  private static PostgresConfig required(Settings settings) {
    PostgresConfig.Builder builder = settings.get(URL);
    if (settings.find(PASSWORD).isPresent() && settings.find(PASSWORD_FILE).isPresent()) {
      throw settings.error("set ledger.password or ledger.passwordFile, not both");
    }
    settings.find(USER).ifPresent(builder::user);
    settings.find(PASSWORD).ifPresent(builder::password);
    settings.find(PASSWORD_FILE).ifPresent(builder::passwordFile);
    settings.find(SCHEMA.map(builder::schema));
    settings.find(TAKEOVER.map(builder::takeoverAfter));
    return builder.build();
  }
}
