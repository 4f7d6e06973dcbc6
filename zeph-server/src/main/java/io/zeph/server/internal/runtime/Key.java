package io.zeph.server.internal.runtime;

import io.zeph.crypto.internal.Bytes;
import java.nio.ByteBuffer;

/** A store key made of parts. Keys sort by their parts, and numbers must not be negative. */
public final class Key {
  private final byte[] bytes;

  private Key(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Key of(String text) {
    return of(Bytes.utf8(text));
  }

  public static Key of(Bytes id) {
    return new Key(
        ByteBuffer.allocate(Short.BYTES + id.length())
            .putShort((short) id.length())
            .put(id.asBuffer())
            .array());
  }

  public Key and(long number) {
    return new Key(
        ByteBuffer.allocate(bytes.length + Long.BYTES).put(bytes).putLong(number).array());
  }

  public Key and(Bytes id) {
    byte[] part = of(id).bytes;
    return new Key(ByteBuffer.allocate(bytes.length + part.length).put(bytes).put(part).array());
  }

  public byte[] behind(byte prefix) {
    return ByteBuffer.allocate(1 + bytes.length).put(prefix).put(bytes).array();
  }
}
