package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.http.FormatOption;
import io.zeph.cli.internal.http.Paging;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.InvalidInputException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph owner}. */
@Command(
    name = "owner",
    description = "Manage a controller's owners, and see what they have released.")
public final class OwnerCommand {
  private final Terminal terminal;

  public OwnerCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Make a new owner's keys, and print a certificate request for the issuer.")
  void create(@Mixin OwnerTarget target) {
    printPem(
        target.send(terminal, "POST", OperatorRoutes.OWNERS, new Bodies.NewOwner(target.owner)));
  }

  @Command(description = "Print an owner's certificate request again.")
  void request(@Mixin OwnerTarget target) {
    printPem(target.get(terminal, OwnerRoutes.REQUEST));
  }

  @Command(description = "Install an owner's first or renewed certificate.")
  void certify(
      @Mixin OwnerTarget target,
      @Parameters(index = "1", paramLabel = "CERTIFICATE", description = "A PEM file.") Path file) {
    JsonNode owner = target.send(terminal, "PUT", OwnerRoutes.CERTIFICATE, certificateIn(file));
    terminal
        .progress()
        .note(target.owner + " is certified until " + owner.path("certificate_expires").asText());
  }

  @Command(description = "List the owners.")
  void list(@Mixin EndpointOptions endpoint, @Mixin FormatOption format) {
    ArrayNode owners = ApiJson.MAPPER.createArrayNode();
    Paging.read(
        endpoint.connect(terminal, DefaultPorts.CONTROLLER),
        OperatorRoutes.OWNERS,
        "name",
        owners::addAll);
    format.print(terminal, owners);
  }

  @Command(description = "Show what is spent and left of an owner's privacy budgets.")
  void budget(
      @Mixin OwnerTarget target,
      @Option(
              names = "--at",
              paramLabel = "TIME",
              description = "A time in the period to show. Default: now.")
          @Nullable String at,
      @Mixin FormatOption format) {
    format.print(
        terminal,
        target.get(terminal, OwnerRoutes.BUDGETS + (at == null ? "" : "?at=" + Bodies.time(at))));
  }

  @Command(description = "List every release made for an owner.")
  void releases(@Mixin OwnerTarget target, @Mixin FormatOption format) {
    format.print(terminal, target.get(terminal, OwnerRoutes.RELEASES));
  }

  @Command(description = "Destroy an owner's keys, records and API tokens. This cannot be undone.")
  void erase(
      @Mixin OwnerTarget target,
      @Option(names = "--yes", description = "Confirm.") boolean confirmed) {
    if (!confirmed) {
      throw new InvalidInputException(
          "erasing " + target.owner + " cannot be undone; add --yes to do it");
    }
    target.send(terminal, "DELETE", OwnerRoutes.OWNER, null);
    terminal
        .progress()
        .note("Erased " + target.owner + ". Devices and earlier backups still hold the keys.");
  }

  @Command(
      name = "export",
      description =
          "Give an owner up to another controller, and save the file for zeph owner import.")
  void exportOwner(
      @Mixin OwnerTarget target,
      @Parameters(
              index = "1",
              paramLabel = "CERTIFICATE",
              description = "The owner's certificate on the new controller, a PEM file.")
          Path certificate,
      @Option(
              names = "--out",
              required = true,
              paramLabel = "FILE",
              description = "A new file, which only the new controller can open.")
          Path file,
      @Option(names = "--yes", description = "Confirm.") boolean confirmed) {
    if (!confirmed) {
      throw new InvalidInputException(
          "exporting " + target.owner + " cannot be undone; add --yes to do it");
    }
    SmallFiles.requireAbsent(file);
    JsonNode answer = target.send(terminal, "POST", OwnerRoutes.EXPORT, certificateIn(certificate));
    SmallFiles.create(file, answer.path("file").asText() + "\n", SmallFiles.Readers.OWNER);
    terminal
        .progress()
        .note("Exported " + target.owner + ". Nothing is released for it until it is imported.");
  }

  @Command(
      name = "import",
      description = "Take over an exported owner, and save its devices' new credentials.")
  void importOwner(
      @Mixin OwnerTarget target,
      @Parameters(index = "1", paramLabel = "FILE", description = "What zeph owner export saved.")
          Path file,
      @Option(
              names = "--from",
              paramLabel = "TIME",
              description =
                  "A future time on a tick. Default: the next border of each policy's windows.")
          @Nullable String from,
      @Option(
              names = "--out",
              required = true,
              paramLabel = "FOLDER",
              description = "A new folder, which gets STREAM.credentials for each stream.")
          Path folder) {
    SmallFiles.requireAbsent(folder);
    JsonNode credentials =
        target
            .send(
                terminal,
                "POST",
                OwnerRoutes.IMPORT,
                new Bodies.Import(SmallFiles.read(file), from))
            .path("credentials");
    for (Map.Entry<String, JsonNode> each : credentials.properties()) {
      // A stream's id can hold a slash.
      String name = URLEncoder.encode(each.getKey(), StandardCharsets.UTF_8) + ".credentials";
      SmallFiles.create(
          folder.resolve(name), each.getValue().asText() + "\n", SmallFiles.Readers.OWNER);
    }
    terminal
        .progress()
        .note(
            "Imported "
                + target.owner
                + ". Give its devices their new credentials, and revoke its old certificate.");
  }

  /** Only the certificate is sent, whatever else the file holds. */
  static Bodies.Pem certificateIn(Path file) {
    return new Bodies.Pem(Pem.encodeCertificate(SmallFiles.parse(file, Pem::decodeCertificate)));
  }

  private void printPem(JsonNode answer) {
    terminal
        .out()
        .print(SafeText.keeping(answer.path("pem").asText(), c -> c == '\n' || c == '\r'));
  }
}
