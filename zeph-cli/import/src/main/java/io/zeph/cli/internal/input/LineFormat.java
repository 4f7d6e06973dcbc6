package io.zeph.cli.internal.input;

import io.zeph.shared.internal.encoding.EncodedReading;
import org.jspecify.annotations.Nullable;

/** A format with one reading on each line. Faults are {@link InvalidRowException}s. */
interface LineFormat {
  /** One line, taken apart. */
  interface Row {
    String time();

    /** Notes how the row writes its numbers. */
    default void observe() {}

    /** Fills {@code reading}, and returns how many values were clamped. */
    int read(EncodedReading reading);
  }

  /** Returns null for a line that holds no reading, such as a header. */
  @Nullable Row parse(long line, String text);
}
