package io.zeph.cli.internal.output;

import java.io.PrintWriter;
import java.util.List;

/** Prints result rows in constant memory. Not thread-safe. */
public interface RowPrinter extends AutoCloseable {
  /**
   * Makes a printer.
   *
   * @param fields every column of a table or CSV file, in order, {@code window_start}, {@code
   *     status} and {@code reason} included. A row may lack any of them. JSON lines hold whatever
   *     the row holds.
   */
  static RowPrinter create(OutputFormat format, List<String> fields, PrintWriter out) {
    return switch (format) {
      case TABLE -> new TablePrinter(fields, out);
      case JSONL -> new JsonLinesPrinter(out);
      case CSV -> new CsvPrinter(fields, out);
    };
  }

  /** Takes one JSON object in UTF-8, as the results topic holds it. */
  void print(byte[] row);

  /** Shows every row so far. A table's columns fit best if this is called after many rows. */
  void flush();

  /** Flushes, and leaves the writer open. */
  @Override
  default void close() {
    flush();
  }
}
