package io.zeph.producer;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import org.jspecify.annotations.Nullable;

/**
 * A reusable reading for {@link ZephProducer#add}. Values stay until they are set again. One thread
 * may use it, with any producer of the same schema.
 *
 * <p>A setter throws {@link InvalidInputException} for a value that the schema rejects, and leaves
 * the attribute without a value.
 */
public final class Reading {
  private final ReadingEncoder encoder;
  private final String schemaYaml;
  private final EncodedReading values;
  private final boolean[] clamped;
  private int clampedCount;

  Reading(ReadingEncoder encoder, String schemaYaml) {
    this.encoder = encoder;
    this.schemaYaml = schemaYaml;
    this.values = encoder.newReading();
    this.clamped = new boolean[values.size()];
  }

  /**
   * The index by which the setters know an attribute.
   *
   * @throws InvalidInputException if the schema has no such attribute
   */
  public int indexOf(String attribute) {
    return encoder.indexOf(attribute);
  }

  /** Sets an integer or decimal attribute to a whole number, without allocating. */
  public void setLong(int index, long value) {
    clear(index);
    noteClamped(index, values.setLong(index, value));
  }

  /** Sets a number. It allocates only for a value very near a tie in rounding. */
  public void setDouble(int index, double value) {
    clear(index);
    noteClamped(index, values.setDouble(index, value));
  }

  /**
   * Sets a value in its encoded form, without allocating: a decimal times {@code 10^scale}, an
   * integer, 0 or 1 for a boolean, or the position of an enum's symbol, from 0.
   */
  public void setEncoded(int index, long encoded) {
    clear(index);
    noteClamped(index, values.setEncoded(index, encoded));
  }

  /** Sets a number, a boolean, an enum constant or the text of one. Null is a missing value. */
  public void set(int index, @Nullable Object value) {
    clear(index);
    noteClamped(index, values.set(index, value));
  }

  /** Leaves an attribute without a value. */
  public void clear(int index) {
    values.clear(index);
    if (clamped[index]) {
      clamped[index] = false;
      clampedCount--;
    }
  }

  /** Whether an attribute's value was out of range, and became the nearer bound. */
  public boolean isClamped(int index) {
    return clamped[index];
  }

  boolean hasClampedValue() {
    return clampedCount > 0;
  }

  EncodedReading valuesFor(String producersYaml) {
    if (!schemaYaml.equals(producersYaml)) {
      throw new IllegalArgumentException("this reading was made for another schema");
    }
    values.requireComplete();
    return values;
  }

  private void noteClamped(int index, boolean wasClamped) {
    if (wasClamped) {
      clamped[index] = true;
      clampedCount++;
    }
  }
}
