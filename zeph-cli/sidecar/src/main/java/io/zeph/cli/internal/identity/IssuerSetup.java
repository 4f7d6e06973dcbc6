package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Pem;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.proved.FunctionShape;
import io.zeph.shared.internal.proved.SetupFile;
import io.zeph.shared.internal.proved.Setups;
import io.zeph.shared.internal.schema.ProvedFunction;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.TextFiles;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Option;

/** {@code zeph issuer setup}. */
final class IssuerSetup {
  /** A new set-up has other keys, which every party needs at once, so it should be rare. */
  static final int DAYS = 3650;

  private static final int NAME_BYTES = 8;

  @Option(
      names = "--schema",
      required = true,
      paramLabel = "FILE",
      description = "The schema with the functions, in YAML.")
  Path schemaFile = Path.of("");

  @Option(
      names = "--out",
      required = true,
      paramLabel = "FOLDER",
      description = "What server and controllers get as their setting setups.")
  Path out = Path.of("");

  /** Prints a line for each function and window. */
  void run(IssuerFolder issuer, Path issuerFolder, Duration life, Terminal terminal) {
    Schema schema = SchemaParser.parse(schemaFile.toString(), TextFiles.read(schemaFile));
    if (schema.functions().isEmpty()) {
      throw new InvalidInputException(schemaFile + ": the schema has no functions");
    }
    FunctionCheck.require(schemaFile.toString(), schema);
    Trust trust = trustOf(issuerFolder);
    for (ProvedFunction function : schema.functions()) {
      for (TimeLength window : schema.windowsOf(function)) {
        String subject = function.name() + " over " + window;
        terminal.progress().step("Setting up " + subject);
        String outcome =
            provide(FunctionShape.of(schema, function, window).orElseThrow(), issuer, trust, life);
        terminal.progress().clear();
        terminal.out().println(subject + ": " + outcome);
        terminal.out().flush();
      }
    }
  }

  private String provide(FunctionShape shape, IssuerFolder issuer, Trust trust, Duration life) {
    Program program = shape.program();
    if (!program.needsSetup()) {
      return "needs no set-up";
    }
    Path file = out.resolve(SetupFile.nameOf(program));
    if (new Setups(out, unused -> {}).find(shape, trust, Instant.now()).isPresent()) {
      return "kept " + file;
    }
    // The key is never stored, so it signs this set-up and no other.
    PrivateKeys signer = PrivateKeys.generate(new SecureRandom());
    String name = "setup-" + signer.publicKeys().id().prefix(NAME_BYTES).hex();
    Bytes certificate = issuer.issueForSetup(name, signer.publicKeys(), life);
    byte[] setup = SetupFile.FORMAT.encode(SetupFile.run(program, signer, certificate));
    String former = Files.exists(file) ? "; the former one is in " + keepCopy(file, name) : "";
    SmallFiles.replace(file, new ByteArrayInputStream(setup), SmallFiles.Readers.EVERYONE);
    return "wrote " + file + ", signed by " + name + former;
  }

  /** Receipts need the set-up under which they were made. */
  private Path keepCopy(Path file, String successor) {
    Path folder = out.resolve("before-" + successor);
    SmallFiles.copy(file, folder, SmallFiles.Readers.EVERYONE);
    return folder;
  }

  private static Trust trustOf(Path folder) {
    Trust pinned =
        SmallFiles.parse(folder.resolve("issuer.crt"), pem -> Trust.of(Pem.decodeCertificate(pem)));
    Path list = folder.resolve("issuer.crl");
    return Files.exists(list)
        ? SmallFiles.parse(list, pem -> pinned.withRevocations(pem).withoutExpiry())
        : pinned;
  }
}
