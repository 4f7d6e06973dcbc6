package io.zeph.cli.internal.history;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.FormatOption;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.shared.internal.history.ReaderText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph grant}. */
@Command(name = "grant", description = "Let a reader see part of an owner's history.")
public final class GrantCommand {
  private static final List<String> FIELDS =
      List.of(
          "view",
          "stream",
          "attributes",
          "from",
          "until",
          "resolution",
          "raw",
          "released_until",
          "state",
          "grantee");

  private final Terminal terminal;
  private final ReplayFolders folders;

  public GrantCommand(Terminal terminal, ReplayFolders folders) {
    this.terminal = terminal;
    this.folders = folders;
  }

  static final class View {
    @Parameters(index = "0", paramLabel = "OWNER", description = "The owner's id.")
    String owner = "";

    @Parameters(index = "1", paramLabel = "VIEW", description = "The grant's name.")
    String name = "";
  }

  static final class Wish {
    @Option(
        names = "--to",
        required = true,
        paramLabel = "KEY",
        description = "The reader's public key from zeph key public, or a file that holds it.")
    String grantee = "";

    @Option(
        names = "--stream",
        required = true,
        paramLabel = "ID",
        description = "Repeat it for more.")
    List<String> streams = new ArrayList<>();

    @Option(
        names = "--attribute",
        required = true,
        split = ",",
        paramLabel = "NAME",
        description = "The attributes whose statistics the reader gets.")
    List<String> attributes = new ArrayList<>();

    @Option(
        names = "--from",
        required = true,
        paramLabel = "TIME",
        description = "UTC, unless it has an offset.")
    String from = "";

    @Option(
        names = "--until",
        paramLabel = "TIME",
        description = "Exclusive. Default: until it is stopped.")
    @Nullable String until;

    @Option(
        names = "--resolution",
        paramLabel = "DURATION",
        description = "The finest windows that open, such as 1h. Default: single ticks.")
    @Nullable String resolution;

    @Option(
        names = "--raw",
        description = "Also open single readings, where the device sends them.")
    boolean raw;

    @Option(
        names = "--accept-warnings",
        description = "Go on even if this and earlier grants together reveal more than each.")
    boolean acceptWarnings;

    HistoryBodies.NewGrant body(String view) {
      // Only a public key is sent, whatever else a file that was named by mistake holds.
      PublicKeys key =
          ReaderText.parseKey(
              grantee.strip().matches("(?s)zeph-(reader|key)-v\\d+:.*")
                  ? grantee
                  : SmallFiles.read(Path.of(grantee)));
      return new HistoryBodies.NewGrant(
          view,
          ReaderText.formatKey(key),
          streams,
          attributes,
          from,
          until,
          resolution,
          raw,
          acceptWarnings,
          null);
    }
  }

  @Command(description = "Grant attributes of some streams, for a range and at a resolution.")
  void create(
      @Mixin View view,
      @Mixin Wish wish,
      @Mixin ControllerOptions controller,
      @Mixin FormatOption format) {
    JsonNode answer =
        controller.run(terminal, folders, Operation.GRANT, view.owner, "", wish.body(view.name));
    answer.path("warnings").forEach(warning -> terminal.warn(warning.asText()));
    format.print(terminal, answer.path("grants"), FIELDS);
  }

  @Command(description = "List an owner's grants.")
  void list(
      @Parameters(paramLabel = "OWNER", description = "The owner's id.") String owner,
      @Mixin ControllerOptions controller,
      @Mixin FormatOption format) {
    format.print(
        terminal, controller.run(terminal, folders, Operation.LIST, owner, "", null), FIELDS);
  }

  @Command(
      description = "Release no keys for later time. The reader keeps every window that is past.")
  void stop(@Mixin View view, @Mixin ControllerOptions controller, @Mixin FormatOption format) {
    format.print(
        terminal,
        controller.run(terminal, folders, Operation.STOP, view.owner, view.name, null),
        FIELDS);
  }

  @Command(description = "Release no more keys, and have the server answer the reader no more.")
  void end(@Mixin View view, @Mixin ControllerOptions controller, @Mixin FormatOption format) {
    format.print(
        terminal,
        controller.run(terminal, folders, Operation.END, view.owner, view.name, null),
        FIELDS);
  }
}
