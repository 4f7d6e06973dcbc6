package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A store key made of parts. Keys sort by their parts, and numbers must not be negative. */
public final class Key {
  private static final VarHandle SHORT =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final byte[] bytes;

  private Key(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Key of(String text) {
    return new Key(withPart(new byte[0], text.getBytes(StandardCharsets.UTF_8)));
  }

  public static Key of(Bytes id) {
    return new Key(withPart(new byte[0], id.toArray()));
  }

  public Key and(long number) {
    byte[] longer = Arrays.copyOf(bytes, bytes.length + Long.BYTES);
    LONG.set(longer, bytes.length, number);
    return new Key(longer);
  }

  /** As three calls with one number, in one copy. */
  public Key and(long first, long second, long third) {
    byte[] longer = Arrays.copyOf(bytes, bytes.length + 3 * Long.BYTES);
    LONG.set(longer, bytes.length, first);
    LONG.set(longer, bytes.length + Long.BYTES, second);
    LONG.set(longer, bytes.length + 2 * Long.BYTES, third);
    return new Key(longer);
  }

  public Key and(Bytes id) {
    return new Key(withPart(bytes, id.toArray()));
  }

  public byte[] behind(byte prefix) {
    byte[] key = new byte[1 + bytes.length];
    key[0] = prefix;
    System.arraycopy(bytes, 0, key, 1, bytes.length);
    return key;
  }

  private static byte[] withPart(byte[] start, byte[] part) {
    byte[] longer = Arrays.copyOf(start, start.length + Short.BYTES + part.length);
    SHORT.set(longer, start.length, (short) part.length);
    System.arraycopy(part, 0, longer, start.length + Short.BYTES, part.length);
    return longer;
  }
}
