package io.zeph.cli.internal.identity;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.crypto.internal.Secret;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A file that holds one 32-byte secret, such as the seed of a service's keys. */
public final class KeyFile {
  private static final int VERSION = 1;
  private static final int LENGTH = 32;
  private static final Pattern LINE = Pattern.compile("zeph-key-v(\\d{1,9}):(.*)");

  private KeyFile() {}

  public static Secret create(Path file, SecureRandom random) {
    Secret secret = Secret.random(LENGTH, random);
    String line = "zeph-key-v" + VERSION + ":" + HexFormat.of().formatHex(secret.expose());
    SmallFiles.create(file, line + "\n", SmallFiles.Readers.OWNER);
    return secret;
  }

  public static Secret read(Path file) {
    Matcher line = LINE.matcher(SmallFiles.read(file).strip());
    if (!line.matches()) {
      throw new InvalidInputException(file + ": not a Zeph key file");
    }
    if (Integer.parseInt(line.group(1)) != VERSION) {
      throw new InvalidInputException(
          "%s: the key has format version %s, and this release of Zeph reads version %d"
              .formatted(file, line.group(1), VERSION));
    }
    if (!line.group(2).matches("[0-9a-f]{" + 2 * LENGTH + "}")) {
      throw new InvalidInputException(file + ": the key is damaged");
    }
    return Secret.of(HexFormat.of().parseHex(line.group(2)));
  }
}
