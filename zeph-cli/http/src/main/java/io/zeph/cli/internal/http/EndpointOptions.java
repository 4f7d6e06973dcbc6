package io.zeph.cli.internal.http;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options of a command that calls a daemon. None takes a token, since {@code ps} shows
 * arguments.
 */
public final class EndpointOptions {
  @Option(
      names = "--url",
      paramLabel = "URL",
      order = 100,
      description = "The daemon's address. Default: ZEPH_URL, or its default port on loopback.")
  @Nullable String url;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      order = 101,
      description = "A file that holds the token. Default: the token in ZEPH_TOKEN.")
  @Nullable Path tokenFile;

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      order = 102,
      description = "PEM certificates to trust for TLS. Default: ZEPH_CA_FILE, or the JDK's.")
  @Nullable Path authorities;

  public ApiClient connect(Terminal terminal, int defaultPort) {
    String token =
        tokenFile == null ? terminal.environment().get("ZEPH_TOKEN") : SmallFiles.read(tokenFile);
    if (token == null || token.isBlank()) {
      throw new InvalidInputException("this needs a token: give --token-file, or set ZEPH_TOKEN");
    }
    return client(terminal, defaultPort, token.strip());
  }

  ApiClient client(Terminal terminal, int defaultPort, @Nullable String token) {
    Map<String, String> environment = terminal.environment();
    String fallback = "http://" + HttpSettings.LOOPBACK + ":" + defaultPort;
    return new ApiClient(
        url == null ? environment.getOrDefault("ZEPH_URL", fallback) : url,
        token,
        authorities(terminal));
  }

  /** The certificates to trust in place of the JDK's, if any are named. */
  public @Nullable Path authorities(Terminal terminal) {
    return authorities(terminal, authorities);
  }

  /** The same for a command with an option of its own. */
  public static @Nullable Path authorities(Terminal terminal, @Nullable Path authorities) {
    String trusted = terminal.environment().get("ZEPH_CA_FILE");
    return authorities == null && trusted != null ? Path.of(trusted) : authorities;
  }
}
