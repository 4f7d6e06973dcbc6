package io.zeph.cli.internal.http;

import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code zeph token}. */
@Command(name = "token", description = "Create, list and revoke the tokens of a daemon's HTTP API.")
public final class TokenCommand {
  private final Terminal terminal;
  private final int defaultPort;

  public TokenCommand(Terminal terminal, int defaultPort) {
    this.defaultPort = defaultPort;
    this.terminal = terminal;
  }

  static final class FileOption {
    @Option(
        names = "--file",
        required = true,
        paramLabel = "FILE",
        description = "The daemon's http.tokens.")
    Path path = Path.of("");
  }

  static final class Rights {
    @Option(
        names = "--role",
        required = true,
        split = ",",
        paramLabel = "ROLE",
        description = "Any of read, launch, admin, history and enrol. None includes another.")
    Set<ApiRole> roles = new HashSet<>();

    @Option(
        names = "--owner",
        required = true,
        paramLabel = "OWNER",
        description = "Admit this owner to their own data on a controller, and to nothing else.")
    @Nullable String owner;
  }

  @Command(description = "Print a new token, and store its hash.")
  void create(
      @Mixin FileOption file,
      @Option(names = "--name", required = true, paramLabel = "NAME", description = "Who holds it.")
          String name,
      @ArgGroup(multiplicity = "1") Rights rights) {
    Caller caller = new Caller(name, rights.roles, rights.owner);
    terminal.out().println(new TokenFile(file.path).create(caller, new SecureRandom()));
  }

  @Command(description = "Print a link that signs one browser in to a daemon's page, within a day.")
  void link(@Mixin EndpointOptions endpoint) {
    terminal.out().println(PageRoutes.signInLink(endpoint.connect(terminal, defaultPort)));
  }

  @Command(description = "List the tokens' names and rights.")
  void list(@Mixin FileOption file, @Mixin FormatOption format) {
    format.print(
        terminal,
        ApiJson.MAPPER.valueToTree(new TokenFile(file.path).callers()),
        List.of("name", "roles", "owner"));
  }

  @Command(description = "Revoke a token. A running daemon refuses it from the next request.")
  void revoke(
      @Mixin FileOption file,
      @Option(names = "--name", required = true, paramLabel = "NAME", description = "Who holds it.")
          String name,
      @Option(
              names = "--owner",
              paramLabel = "OWNER",
              description = "Whose, if several owners have a token of that name.")
          @Nullable String owner) {
    TokenFile tokens = new TokenFile(file.path);
    Predicate<Caller> named = caller -> caller.name().equals(name);
    if (owner == null && tokens.callers().stream().filter(named).count() > 1) {
      throw new InvalidInputException(
          file.path + ": several owners have a token named " + name + "; choose one with --owner");
    }
    if (!(owner == null ? tokens.revoke(named) : tokens.revoke(owner, named))) {
      throw new InvalidInputException(file.path + ": no token is named " + name);
    }
  }
}
