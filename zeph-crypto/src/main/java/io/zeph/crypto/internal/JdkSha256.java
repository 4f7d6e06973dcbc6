package io.zeph.crypto.internal;

import java.security.DigestException;
import java.security.MessageDigest;
import org.bouncycastle.crypto.ExtendedDigest;

/** Gives Bouncy Castle the JDK's SHA-256, which uses the processor's SHA instructions. */
final class JdkSha256 implements ExtendedDigest {
  private static final int BLOCK_LENGTH = 64;

  private final MessageDigest digest = Hashes.newSha256();

  @Override
  public String getAlgorithmName() {
    return digest.getAlgorithm();
  }

  @Override
  public int getByteLength() {
    return BLOCK_LENGTH;
  }

  @Override
  public int getDigestSize() {
    return digest.getDigestLength();
  }

  @Override
  public void update(byte input) {
    digest.update(input);
  }

  @Override
  public void update(byte[] input, int offset, int length) {
    digest.update(input, offset, length);
  }

  @Override
  public int doFinal(byte[] output, int offset) {
    try {
      return digest.digest(output, offset, getDigestSize());
    } catch (DigestException e) {
      throw new IllegalArgumentException("no room for a hash", e);
    }
  }

  @Override
  public void reset() {
    digest.reset();
  }
}
