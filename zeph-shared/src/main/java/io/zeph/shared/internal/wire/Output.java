package io.zeph.shared.internal.wire;

import io.zeph.crypto.internal.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;
import org.apache.avro.io.BinaryEncoder;
import org.jspecify.annotations.Nullable;

/** Avro binary into a growing array, with no locks and one copy of a vector. */
final class Output extends BinaryEncoder implements AutoCloseable {
  private static final int MAX_VARINT = 10;
  private static final int MAX_SPARE_BYTES = 64 * 1024;

  /** A thread's last array, all zeros. Allocating one for each token costs more than its keys. */
  private static final ThreadLocal<byte @Nullable []> SPARE = new ThreadLocal<>();

  private byte[] bytes = takeSpare();
  private int length;

  /** What was written, and then {@code spare} zero bytes. */
  byte[] toArray(int spare) {
    return Arrays.copyOf(bytes, length + spare);
  }

  void writeBytes(Bytes value) {
    writeInt(value.length());
    reserve(value.length());
    value.copyTo(bytes, length);
    length += value.length();
  }

  /** Writes Avro {@code bytes} that hold little-endian words. */
  void writeWords(long[] words) {
    int size = Math.multiplyExact(words.length, Long.BYTES);
    writeInt(size);
    reserve(size);
    Words.write(words, bytes, length);
    length += size;
  }

  @Override
  public void writeBoolean(boolean value) {
    reserve(1);
    length += BinaryData.encodeBoolean(value, bytes, length);
  }

  @Override
  public void writeInt(int value) {
    writeLong(value);
  }

  @Override
  public void writeLong(long value) {
    reserve(MAX_VARINT);
    length += BinaryData.encodeLong(value, bytes, length);
  }

  @Override
  public void writeFloat(float value) {
    reserve(Float.BYTES);
    length += BinaryData.encodeFloat(value, bytes, length);
  }

  @Override
  public void writeDouble(double value) {
    reserve(Double.BYTES);
    length += BinaryData.encodeDouble(value, bytes, length);
  }

  @Override
  public void writeFixed(byte[] source, int start, int count) {
    reserve(count);
    System.arraycopy(source, start, bytes, length, count);
    length += count;
  }

  @Override
  public void writeFixed(ByteBuffer source) {
    int count = source.remaining();
    reserve(count);
    source.get(source.position(), bytes, length, count);
    length += count;
  }

  @Override
  protected void writeZero() {
    writeLong(0);
  }

  @Override
  public int bytesBuffered() {
    return 0;
  }

  @Override
  public void flush() {}

  /** Erases what was written, which may be a secret. */
  @Override
  public void close() {
    Arrays.fill(bytes, 0, length, (byte) 0);
    if (bytes.length <= MAX_SPARE_BYTES) {
      SPARE.set(bytes);
    }
  }

  private static byte[] takeSpare() {
    byte[] spare = SPARE.get();
    SPARE.set(null);
    return spare == null ? new byte[256] : spare;
  }

  private void reserve(int count) {
    if (count > bytes.length - length) {
      int needed = Math.addExact(length, count);
      bytes = Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
    }
  }
}
