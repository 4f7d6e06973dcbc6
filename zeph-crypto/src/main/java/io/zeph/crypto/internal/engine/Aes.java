package io.zeph.crypto.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-128 from the JDK, as a key derivation and as a keystream. Not thread-safe. */
public final class Aes implements Backend.Blocks {
  static final int BLOCK = 16;

  private static final byte[] LEFT = labelBlock("zeph/v1/left");
  private static final byte[] RIGHT = labelBlock("zeph/v1/right");

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final Cipher block = cipher("AES/ECB/NoPadding");
  private final Cipher counter = cipher("AES/CTR/NoPadding");

  /** A label in ASCII, filled up to a block with zero bytes. */
  public static byte[] labelBlock(String label) {
    return Arrays.copyOf(label.getBytes(StandardCharsets.US_ASCII), BLOCK);
  }

  static long word(byte[] bytes, int index) {
    return (long) WORDS.get(bytes, index * Long.BYTES);
  }

  static Cipher cipher(String transformation) {
    try {
      return Cipher.getInstance(transformation);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JDK has no " + transformation, e);
    }
  }

  @Override
  public byte[] derive(byte[] key, byte[] blocks) {
    try {
      block.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"));
      byte[] state = new byte[BLOCK];
      for (int offset = 0; offset < blocks.length; offset += BLOCK) {
        for (int i = 0; i < BLOCK; i++) {
          state[i] ^= blocks[offset + i];
        }
        state = block.doFinal(state);
      }
      return state;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES failed", e);
    }
  }

  @Override
  public void descend(byte[] path, int height, long leaf) {
    for (int h = height - 1; h >= 0; h--) {
      byte[] parent = Arrays.copyOfRange(path, (h + 1) * BLOCK, (h + 2) * BLOCK);
      System.arraycopy(
          derive(parent, ((leaf >>> h) & 1) == 0 ? LEFT : RIGHT), 0, path, h * BLOCK, BLOCK);
    }
  }

  @Override
  public void addKeystream(
      byte[] key, byte[] nonce, long sign, long[] values, int offset, int count) {
    byte[] stream;
    try {
      counter.init(
          Cipher.ENCRYPT_MODE,
          new SecretKeySpec(key, "AES"),
          new IvParameterSpec(Arrays.copyOf(nonce, BLOCK)));
      stream = counter.doFinal(new byte[count * Long.BYTES]);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-CTR failed", e);
    }
    for (int i = 0; i < count; i++) {
      values[offset + i] += sign * word(stream, i);
    }
  }
}
