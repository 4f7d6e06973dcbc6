package io.zeph.shared.internal.wire;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A vector of 64-bit numbers whose sums wrap around. It uses the given array without a copy, so the
 * caller must not change that afterwards.
 */
public final class Words {
  public static final Words EMPTY = new Words(new long[0]);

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
