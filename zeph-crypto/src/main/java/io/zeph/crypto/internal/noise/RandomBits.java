package io.zeph.crypto.internal.noise;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Exactly uniform integers, by rejection. The bits are AES-256-CTR under a key from the given
 * generator, which is many times faster than asking it for every bit.
 */
final class RandomBits {
  private static final int BUFFER_BYTES = 512;
  private static final byte[] ZEROS = new byte[BUFFER_BYTES];

  private final Cipher keystream;
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private long word;
  private int wordBits;

  RandomBits(SecureRandom random) {
    byte[] key = new byte[32];
    random.nextBytes(key);
    try {
      keystream = Cipher.getInstance("AES/CTR/NoPadding");
      keystream.init(
          Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[16]));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK has no AES-256-CTR", e);
    }
  }

  /** Uniform in {@code [0, bound)}, for a positive bound. */
  long below(long bound) {
    int length = Long.SIZE - Long.numberOfLeadingZeros(bound - 1);
    long candidate;
    do {
      candidate = bits(length);
    } while (candidate >= bound);
    return candidate;
  }

  BigInteger below(BigInteger bound) {
    BigInteger candidate;
    do {
      candidate = BigInteger.ZERO;
      for (int left = bound.bitLength(); left > 0; left -= Integer.SIZE) {
        int length = Math.min(left, Integer.SIZE);
        candidate = candidate.shiftLeft(length).or(BigInteger.valueOf(bits(length)));
      }
    } while (candidate.compareTo(bound) >= 0);
    return candidate;
  }

  /** True with probability {@code 1 / n}. */
  boolean oneIn(long n) {
    return below(n) == 0;
  }

  private long bits(int length) {
    if (wordBits < length) {
      if (!buffer.hasRemaining()) {
        buffer = ByteBuffer.wrap(keystream.update(ZEROS));
      }
      word = buffer.getLong();
      wordBits = Long.SIZE;
    }
    long result = word & ((1L << length) - 1);
    word >>>= length;
    wordBits -= length;
    return result;
  }
}
