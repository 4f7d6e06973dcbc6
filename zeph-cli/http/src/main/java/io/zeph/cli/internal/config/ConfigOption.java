package io.zeph.cli.internal.config;

import io.zeph.cli.internal.terminal.Terminal;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --config} option. */
public final class ConfigOption {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The daemon's YAML settings. Environment variables win over it.")
  @Nullable Path file;

  public Settings load(Terminal terminal, String prefix, List<Setting<?>> known) {
    return Settings.load(file, prefix, terminal.environment(), known);
  }
}
