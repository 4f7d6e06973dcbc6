package io.zeph.query.internal.derived;

import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Share;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How a derived query reads its source's rows: by their totals, or by their values. */
interface Input {

  /** Whether a row's labels let it be selected. */
  boolean selects(SourceRow row);

  /**
   * The attributes by which rows are grouped, or empty if each of the source's groups stays one.
   */
  Optional<List<String>> groupBy();

  Sum begin();

  /** What one derived row has read so far. */
  interface Sum {

    /**
     * Adds one row of the source.
     *
     * @throws ArithmeticException if a total passes 64 bits
     */
    Share add(SourceRow row);

    /** Takes a field that is neither a label, a pseudonym nor a window's bound. */
    @Nullable Object value(OutputField field);

    /** The field {@code ci95}, if rows have it. */
    default @Nullable Object intervals(Function<OutputField, @Nullable Object> source) {
      return null;
    }
  }
}
