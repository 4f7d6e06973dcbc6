package io.zeph.shared.internal.encoding;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Schema;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One reading's values, by the index of their attribute in the schema. It is meant for reuse by one
 * thread. Every setter holds its value to the schema's bounds, and returns whether it clamped it.
 */
public final class EncodedReading {
  private final ValueCodec[] codecs;
  private final long[] values;
  private final boolean[] present;

  /** Creates a reading without values. */
  public EncodedReading(Schema schema) {
    codecs = schema.attributes().stream().map(ValueCodec::new).toArray(ValueCodec[]::new);
    values = new long[codecs.length];
    present = new boolean[codecs.length];
  }

  public int size() {
    return values.length;
  }

  public boolean isPresent(int index) {
    return present[index];
  }

  /** The encoded value, or 0 if there is none. */
  public long value(int index) {
    return values[index];
  }

  /** Sets anything that {@link ValueCodec#encode} takes; null is a missing value. */
  public boolean set(int index, @Nullable Object value) {
    if (value == null) {
      clear(index);
      return false;
    }
    return setEncoded(index, codecs[index].unbounded(value));
  }

  public boolean setLong(int index, long value) {
    return setEncoded(index, codecs[index].unboundedLong(value));
  }

  public boolean setDouble(int index, double value) {
    return setEncoded(index, codecs[index].unboundedDouble(value));
  }

  /** Sets a decimal times {@code 10^scale}, an integer, 0 or 1, or the index of a symbol. */
  public boolean setEncoded(int index, long encoded) {
    values[index] = codecs[index].bound(encoded);
    present[index] = true;
    return values[index] != encoded;
  }

  public void clear(int index) {
    values[index] = 0;
    present[index] = false;
  }

  public void clear() {
    Arrays.fill(values, 0);
    Arrays.fill(present, false);
  }

  /** Throws {@link InvalidInputException} if an attribute that is not optional has no value. */
  public void requireComplete() {
    for (int i = 0; i < present.length; i++) {
      if (!present[i] && !codecs[i].attribute().optional()) {
        throw new InvalidInputException(
            codecs[i].attribute().name() + " has no value, and is not optional in the schema");
      }
    }
  }
}
