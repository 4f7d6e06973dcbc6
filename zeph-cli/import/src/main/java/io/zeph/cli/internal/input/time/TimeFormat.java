package io.zeph.cli.internal.input.time;

import io.zeph.cli.internal.input.table.InvalidRowException;
import java.time.DateTimeException;

/** A way of writing times. */
interface TimeFormat {
  /** Throws {@link InvalidRowException} or {@link DateTimeException} if the cell is not one. */
  WrittenTime parse(String cell);
}
