package io.zeph.cli.internal.output;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Prints aligned columns. Rows are held back in batches to measure them, and the heading is
 * repeated whenever a later batch needs wider columns.
 */
final class TablePrinter implements RowPrinter {
  static final int BATCH_ROWS = 500;

  /** Long and mostly empty, so it goes last. */
  private static final String REASON = "reason";

  private final List<TableColumn> columns;
  private final PrintWriter out;
  private final List<Map<String, PrintedValue>> batch = new ArrayList<>();
  private String heading = "";

  TablePrinter(List<String> fields, PrintWriter out) {
    this.columns =
        fields.stream().sorted(Comparator.comparing(REASON::equals)).map(TableColumn::new).toList();
    this.out = out;
  }

  @Override
  public void print(byte[] row) {
    Map<String, PrintedValue> cells = PrintedValue.parseRow(row);
    columns.forEach(column -> column.measure(cells));
    batch.add(cells);
    if (batch.size() == BATCH_ROWS) {
      flush();
    }
  }

  @Override
  public void flush() {
    if (!batch.isEmpty()) {
      printHeading();
      batch.forEach(cells -> out.print(line(column -> column.render(cells))));
      batch.clear();
    }
    out.flush();
  }

  @Override
  public void close() {
    printHeading();
    flush();
  }

  private void printHeading() {
    String titles = line(TableColumn::title);
    if (!titles.equals(heading)) {
      out.print((heading.isEmpty() ? "" : "\n") + titles + line(TableColumn::rule));
      heading = titles;
    }
  }

  private String line(Function<TableColumn, String> text) {
    return columns.stream().map(text).collect(Collectors.joining("  ")).stripTrailing() + "\n";
  }
}
