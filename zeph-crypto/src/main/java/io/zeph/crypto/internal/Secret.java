package io.zeph.crypto.internal;

import java.security.MessageDigest;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/** Immutable key material. It compares in constant time and never prints its content. */
public final class Secret {
  private static final int MIN_LENGTH = 16;

  private final byte[] content;

  private Secret(byte[] content) {
    if (content.length < MIN_LENGTH) {
      throw new IllegalArgumentException("a secret needs at least " + MIN_LENGTH + " bytes");
    }
    this.content = content;
  }

  public static Secret of(byte[] content) {
    return new Secret(content.clone());
  }

  /** Takes the array itself. */
  static Secret wrap(byte[] content) {
    return new Secret(content);
  }

  public static Secret random(int length, SecureRandom random) {
    byte[] content = new byte[length];
    random.nextBytes(content);
    return new Secret(content);
  }

  /** Returns a copy, for a primitive or for encrypted storage. */
  public byte[] expose() {
    return content.clone();
  }

  /** The array itself. */
  byte[] content() {
    return content;
  }

  public int length() {
    return content.length;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Secret that && MessageDigest.isEqual(content, that.content);
  }

  @Override
  public int hashCode() {
    return content.length;
  }

  @Override
  public String toString() {
    return "Secret[redacted]";
  }
}
