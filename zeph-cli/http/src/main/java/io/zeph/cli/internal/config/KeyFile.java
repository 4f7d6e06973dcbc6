package io.zeph.cli.internal.config;

import io.zeph.crypto.internal.Secret;
import io.zeph.shared.internal.text.KeyText;
import java.nio.file.Path;
import java.security.SecureRandom;

/** A file that holds one 32-byte secret, such as the seed of a service's keys. */
public final class KeyFile {
  private KeyFile() {}

  public static Secret create(Path file, SecureRandom random) {
    Secret secret = Secret.random(KeyText.LENGTH, random);
    SmallFiles.create(file, KeyText.format(secret) + "\n", SmallFiles.Readers.OWNER);
    return secret;
  }

  public static Secret read(Path file) {
    return KeyText.parse(file.toString(), SmallFiles.read(file));
  }
}
