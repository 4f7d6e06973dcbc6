package io.zeph.cli.internal.produce;

import io.zeph.cli.internal.config.KeyFile;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.producer.SensorIdentity;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.KeyText;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The options that make {@code zeph produce} a sensor. */
final class SensorOptions {
  @Option(
      names = "--sensor-key",
      required = true,
      paramLabel = "FILE",
      description = "From zeph key create. Keep it from the owner and the controller.")
  Path key = Path.of("");

  @Option(
      names = "--sensor-certificate",
      required = true,
      paramLabel = "FILE",
      description = "With the role sensor, and the stream's id as its name.")
  Path certificate = Path.of("");

  SensorIdentity read() {
    String keyText = KeyText.format(KeyFile.read(key));
    String pem = SmallFiles.read(certificate);
    try {
      return SensorIdentity.of(keyText, pem);
    } catch (InvalidInputException e) {
      throw new InvalidInputException(certificate + ": " + e.getMessage());
    }
  }
}
