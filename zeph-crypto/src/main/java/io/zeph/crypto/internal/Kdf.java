package io.zeph.crypto.internal;

import java.util.Arrays;
import javax.crypto.Mac;

/** HKDF-SHA256 (RFC 5869) without a salt, whose info is a framed label and context. */
public final class Kdf {
  private static final int HASH_LENGTH = 32;
  private static final int MAX_BLOCKS = 255;
  private static final byte[] NO_SALT = new byte[HASH_LENGTH];

  private Kdf() {}

  public static Secret derive(Secret key, String label, int length, byte[]... context) {
    Secret extracted = extract(key);
    Secret derived = expand(extracted, label, length, context);
    Arrays.fill(extracted.content(), (byte) 0);
    return derived;
  }

  /** The first half of {@link #derive}. The key cannot be found from it. */
  public static Secret extract(Secret key) {
    return Secret.wrap(hkdfExtract(NO_SALT, key.content()));
  }

  /** The second half of {@link #derive}. */
  public static Secret expand(Secret extracted, String label, int length, byte[]... context) {
    return Secret.wrap(hkdfExpand(extracted.content(), Hashes.frame(label, context), length));
  }

  /** The standard's own first step, for standards that build on it. */
  public static byte[] hkdfExtract(byte[] salt, byte[] key) {
    return Hmac.keyed(salt.length == 0 ? NO_SALT : salt).doFinal(key);
  }

  /** The standard's own second step. */
  public static byte[] hkdfExpand(byte[] extracted, byte[] info, int length) {
    if (length > MAX_BLOCKS * HASH_LENGTH) {
      throw new IllegalArgumentException("HKDF cannot give " + length + " bytes");
    }
    Mac mac = Hmac.keyed(extracted);
    byte[] output = new byte[length];
    byte[] block = {};
    for (int start = 0; start < length; start += HASH_LENGTH) {
      mac.update(block);
      mac.update(info);
      mac.update((byte) (start / HASH_LENGTH + 1));
      block = mac.doFinal();
      System.arraycopy(block, 0, output, start, Math.min(HASH_LENGTH, length - start));
    }
    Arrays.fill(block, (byte) 0);
    return output;
  }
}
