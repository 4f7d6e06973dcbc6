package io.zeph.cli.internal.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.http.EndpointOptions;
import io.zeph.cli.internal.http.FormatOption;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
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
    // Only the certificate is sent, whatever else the file holds.
    String pem = Pem.encodeCertificate(SmallFiles.parse(file, Pem::decodeCertificate));
    JsonNode owner = target.send(terminal, "PUT", OwnerRoutes.CERTIFICATE, new Bodies.Pem(pem));
    terminal
        .progress()
        .note(target.owner + " is certified until " + owner.path("certificate_expires").asText());
  }

  @Command(description = "List the owners.")
  void list(@Mixin EndpointOptions endpoint, @Mixin FormatOption format) {
    format.print(
        terminal, endpoint.connect(terminal, DefaultPorts.CONTROLLER).get(OperatorRoutes.OWNERS));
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

  private void printPem(JsonNode answer) {
    terminal
        .out()
        .print(SafeText.keeping(answer.path("pem").asText(), c -> c == '\n' || c == '\r'));
  }
}
