package io.zeph.cli.internal.input.table;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One format's way from lines to rows. */
interface RowSource {
  /** The next row that may hold a reading, or null at the end. */
  @Nullable InputRow next() throws IOException;
}
