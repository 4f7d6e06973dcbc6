package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Node;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** The JDK's AES and Bouncy Castle's curves. */
public final class JavaBackend implements Backend {
  private static final ThreadLocal<Aes> AES = ThreadLocal.withInitial(Aes::new);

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

  @Override
  public void addToken(
      byte[] trees, int height, long leaf, int[] widths, PadId open, PadId close, long[] values) {
    Aes aes = AES.get();
    int offset = 0;
    for (int column = 0; column < widths.length; column++) {
      int root = column * Aes.BLOCK;
      int inner = root + widths.length * Aes.BLOCK;
      long known = leaf;
      long sign = 1;
      for (PadId pad : List.of(open, close)) {
        if ((known ^ pad.leaf()) >>> height != 0) {
          KeyTree above = new KeyTree(aes, block(trees, root), Node.TICK_BITS - height);
          System.arraycopy(above.ancestor(pad.leaf() >>> height, 0), 0, trees, inner, Aes.BLOCK);
        }
        byte[] key = new KeyTree(aes, block(trees, inner), height).key(pad.leaf(), pad.purpose());
        aes.addKeystream(key, pad.nonce().toArray(), sign, values, offset, widths[column]);
        known = pad.leaf();
        sign = -1;
      }
      offset += widths[column];
    }
  }

  @Override
  public byte[] signingKey(byte[] privateKey) {
    byte[] publicKey = new byte[Ed25519.PUBLIC_KEY_SIZE];
    Ed25519.generatePublicKey(privateKey, 0, publicKey, 0);
    return publicKey;
  }

  @Override
  public byte[] sign(byte[] privateKey, byte[] message) {
    byte[] signature = new byte[SIGNATURE_LENGTH];
    Ed25519.sign(privateKey, 0, message, 0, message.length, signature, 0);
    return signature;
  }

  @Override
  public boolean verify(byte[] publicKey, byte[] message, byte[] signature) {
    return signature.length == SIGNATURE_LENGTH
        && Ed25519.verify(signature, 0, publicKey, 0, message, 0, message.length);
  }

  @Override
  public byte[] agreementKey(byte[] privateKey) {
    byte[] publicKey = new byte[X25519_LENGTH];
    X25519.generatePublicKey(privateKey, 0, publicKey, 0);
    return publicKey;
  }

  private static byte[] block(byte[] blocks, int start) {
    return Arrays.copyOfRange(blocks, start, start + Aes.BLOCK);
  }
}
