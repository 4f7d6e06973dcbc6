package io.zeph.crypto.internal.engine;

import org.bouncycastle.math.ec.rfc7748.X25519;

/** The JDK's AES and Bouncy Castle's X25519. */
public final class JavaBackend implements Backend {
  @Override
  public Pads pads(byte[] roots, int[] widths) {
    return new JavaPads(roots, widths);
  }

  @Override
  public Masks masks(byte[] pairKeys, int self) {
    return new JavaMasks(pairKeys, self);
  }

  @Override
  public byte[] agree(byte[] privateKey, byte[] publicKeys) {
    byte[] secrets = new byte[publicKeys.length];
    for (int offset = 0; offset < publicKeys.length; offset += X25519_LENGTH) {
      X25519.scalarMult(privateKey, 0, publicKeys, offset, secrets, offset);
    }
    return secrets;
  }

  @Override
  public Gmac gmac(byte[] key) {
    return new JavaGmac(key);
  }

  @Override
  public Blocks blocks() {
    return new Aes();
  }
}
