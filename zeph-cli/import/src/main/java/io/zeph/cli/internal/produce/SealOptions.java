package io.zeph.cli.internal.produce;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.producer.DeviceIdentity;
import io.zeph.shared.internal.text.KeyText;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import picocli.CommandLine.Option;

/**
 * The options that open sealed credentials. With them, plain ones are refused, since anybody could
 * have made those.
 */
final class SealOptions {
  @Option(
      names = "--device-key",
      required = true,
      paramLabel = "FILE",
      description = "The device's key, from zeph key create.")
  Path key = Path.of("");

  @Option(
      names = "--issuer",
      required = true,
      paramLabel = "FILE",
      description = "The issuer's certificate.")
  Path issuer = Path.of("");

  @Option(
      names = "--owner",
      required = true,
      paramLabel = "NAME",
      description = "The device's owner, who must have signed the credentials.")
  String owner = "";

  /** Reads the files, and returns what turns sealed credentials into plain ones. */
  UnaryOperator<String> opener() {
    DeviceIdentity device = DeviceIdentity.parse(KeyText.format(KeyFile.read(key)));
    String pinned = SmallFiles.read(issuer);
    return text -> device.unseal(text, pinned, owner);
  }
}
