package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.terminal.Terminal;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.text.Names;
import java.nio.file.Path;
import java.security.SecureRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code zeph key}. */
@Command(
    name = "key",
    description = "Create a daemon's or a reader's key, and show others its public part.")
public final class KeyCommand {
  private final Terminal terminal;

  public KeyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Command(description = "Write a new random key that only you can read. Never overwrites.")
  void create(@Parameters(paramLabel = "KEY", description = "The file to create.") Path key) {
    KeyFile.create(key, new SecureRandom());
  }

  @Command(description = "Print a PKCS#10 request, for zeph issuer or any other authority.")
  void request(
      @Mixin SubjectOptions subject,
      @Parameters(paramLabel = "KEY", description = "The key file.") Path key) {
    String name = Names.require(subject.role.label(), subject.name);
    terminal
        .out()
        .print(PrivateKeys.fromSeed(KeyFile.read(key)).certificateRequestPem(subject.role, name));
  }

  @Command(name = "public", description = "Print the line to which owners grant their history.")
  void publicKey(@Parameters(paramLabel = "KEY", description = "The key file.") Path key) {
    terminal
        .out()
        .println(ReaderText.formatKey(PrivateKeys.fromSeed(KeyFile.read(key)).publicKeys()));
  }
}
