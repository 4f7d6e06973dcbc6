package io.zeph.cli.internal.controller;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.ApiClient;
import io.zeph.cli.internal.http.DefaultPorts;
import io.zeph.cli.internal.terminal.SafeText;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.controller.AuditTrail;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code zeph audit}. */
@Command(
    name = "audit",
    description = "Export and verify an owner's history of consent and releases.")
public final class AuditCommand {
  private static final int MAX_BYTES = 128 << 20;

  private final Terminal terminal;

  public AuditCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Save an owner's audit trail, as signed JSON lines.")
  void export(
      @Mixin OwnerTarget target,
      @Option(names = "--out", required = true, paramLabel = "FILE", description = "A new file.")
          Path file)
      throws IOException {
    SmallFiles.requireAbsent(file);
    ApiClient controller = target.endpoint.connect(terminal, DefaultPorts.CONTROLLER);
    try (InputStream trail = controller.open("GET", target.path(OwnerRoutes.AUDIT), null)) {
      SmallFiles.replace(file, trail, SmallFiles.Readers.OWNER);
    }
    terminal.progress().note("Saved " + file + ". Keep it, to check later exports against it.");
  }

  @Command(description = "Check an audit trail's hash chain and signature, offline.")
  void verify(
      @Parameters(paramLabel = "FILE", description = "An export.") Path file,
      @Option(
              names = "--issuer",
              required = true,
              paramLabel = "FILE",
              description = "The issuer's certificate, in PEM.")
          Path issuerFile,
      @Option(
              names = "--revocations",
              paramLabel = "FILE",
              description = "The issuer's revocation list, in PEM.")
          @Nullable Path revocationFile,
      @Option(
              names = "--since",
              paramLabel = "FILE",
              description = "An earlier export, all of whose entries must still be there.")
          @Nullable Path earlierFile) {
    String issuer = Pem.encodeCertificate(SmallFiles.parse(issuerFile, Pem::decodeCertificate));
    String revocations = revocationFile == null ? null : SmallFiles.read(revocationFile);
    AuditTrail trail = about(file, () -> AuditTrail.verify(read(file), issuer, revocations));
    String since = "";
    if (earlierFile != null) {
      // A move revokes the key that signed it, and its holder knows where it came from.
      AuditTrail earlier =
          about(earlierFile, () -> AuditTrail.verify(read(earlierFile), issuer, null));
      since = about(file, () -> compare(trail, earlier));
    }
    terminal
        .out()
        .println(
            SafeText.of(
                "verified: %s entries of %s in %s, exported at %s, ending in %s%s"
                    .formatted(
                        trail.entries().size(),
                        trail.owner(),
                        trail.deployment(),
                        trail.exportedAt(),
                        trail.head(),
                        since)));
  }

  private static String compare(AuditTrail trail, AuditTrail earlier) {
    trail.requireExtends(earlier);
    return "; all %s entries of %s are unchanged"
        .formatted(earlier.entries().size(), earlier.exportedAt());
  }

  private static <T> T about(Path file, Supplier<T> check) {
    try {
      return check.get();
    } catch (InvalidInputException e) {
      throw new InvalidInputException(file + ": " + e.getMessage());
    }
  }

  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = Files.size(file) > MAX_BYTES ? null : in.readNBytes(MAX_BYTES);
      if (bytes == null || in.read() >= 0) {
        throw new InvalidInputException("the file is larger than 128 MiB");
      }
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (IOException e) {
      throw new InvalidInputException(SmallFiles.describe(e));
    }
  }
}
