package io.zeph.shared.internal.wire;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A vector of 64-bit numbers whose sums wrap around. It uses the given array without a copy, so the
 * caller must not change that afterwards.
 */
public final class Words {
  public static final Words EMPTY = new Words(new long[0]);

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** Fewer words are copied sooner than the buffers for a bulk copy are made. */
  private static final int LEAST_IN_BULK = 16;

  private final long[] values;

  private Words(long[] values) {
    this.values = values;
  }

  public static Words wrap(long[] values) {
    return new Words(values);
  }

  public long[] array() {
    return values;
  }

  public int length() {
    return values.length;
  }

  /** The sum of two vectors of one length, in which an empty one stands for zero. */
  public Words plus(Words other) {
    if (values.length == 0 || other.values.length == 0) {
      return values.length == 0 ? other : this;
    }
    if (values.length != other.values.length) {
      throw new IllegalArgumentException("vectors differ in length");
    }
    long[] sum = values.clone();
    other.addTo(sum);
    return new Words(sum);
  }

  /** Adds this vector to an array that is at least as long. */
  public void addTo(long[] sum) {
    for (int i = 0; i < values.length; i++) {
      sum[i] += values[i];
    }
  }

  /** Fills a vector from little-endian words. */
  static void read(byte[] bytes, int offset, long[] words) {
    if (words.length >= LEAST_IN_BULK) {
      viewOf(bytes, offset, words.length).get(words);
      return;
    }
    for (int i = 0; i < words.length; i++) {
      words[i] = (long) WORD.get(bytes, offset + i * Long.BYTES);
    }
  }

  static void write(long[] words, byte[] bytes, int offset) {
    if (words.length >= LEAST_IN_BULK) {
      viewOf(bytes, offset, words.length).put(words);
      return;
    }
    for (int i = 0; i < words.length; i++) {
      WORD.set(bytes, offset + i * Long.BYTES, words[i]);
    }
  }

  private static LongBuffer viewOf(byte[] bytes, int offset, int words) {
    return ByteBuffer.wrap(bytes, offset, words * Long.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Words that && Arrays.equals(values, that.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return "Words[" + values.length + "]";
  }
}
