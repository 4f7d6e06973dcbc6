package io.zeph.cli.internal.http;

import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.Secret;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;

/** Makes and hashes what a caller presents. With 256 random bits, a fast hash is enough. */
final class Secrets {
  private static final int BYTES = 32;

  private Secrets() {}

  static String create(String prefix, SecureRandom random) {
    return prefix
        + Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(Secret.random(BYTES, random).expose());
  }

  static String hash(String secret) {
    return Hashes.sha256("zeph/v1/api-token", secret.getBytes(StandardCharsets.UTF_8)).hex();
  }

  /** What a page proves its session with. It does not reveal the cookie that it comes from. */
  static String csrfToken(String session) {
    return Hashes.sha256("zeph/v1/csrf-token", session.getBytes(StandardCharsets.UTF_8)).hex();
  }

  /** Compares in constant time. */
  static boolean same(String one, String other) {
    return MessageDigest.isEqual(
        one.getBytes(StandardCharsets.UTF_8), other.getBytes(StandardCharsets.UTF_8));
  }
}
