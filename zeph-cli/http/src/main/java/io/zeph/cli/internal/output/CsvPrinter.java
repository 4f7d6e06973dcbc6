package io.zeph.cli.internal.output;

import io.zeph.cli.internal.terminal.SafeText;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints RFC 4180 CSV that a spreadsheet can open without running anything. */
final class CsvPrinter implements RowPrinter {
  private static final Pattern FORMULA = Pattern.compile("\\s*[-=+@]|\t");

  /** Some spreadsheets split at semicolons or tabs, which would start a new cell. */
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\t\n]");

  private final List<String> fields;
  private final PrintWriter out;
  private boolean started;

  CsvPrinter(List<String> fields, PrintWriter out) {
    this.fields = List.copyOf(fields);
    this.out = out;
  }

  @Override
  public void print(byte[] row) {
    Map<String, PrintedValue> cells = PrintedValue.parseRow(row);
    start();
    printLine(fields.stream().map(field -> cells.getOrDefault(field, PrintedValue.ABSENT)));
  }

  @Override
  public void flush() {
    start();
    out.flush();
  }

  private void start() {
    if (!started) {
      started = true;
      printLine(fields.stream().map(field -> new PrintedValue(PrintedValue.Kind.TEXT, field)));
    }
  }

  private void printLine(Stream<PrintedValue> cells) {
    out.print(cells.map(CsvPrinter::encode).collect(Collectors.joining(",", "", "\r\n")));
  }

  private static String encode(PrintedValue cell) {
    String text = SafeText.keeping(cell.text(), c -> c == '\n' || c == '\t');
    if (cell.kind() == PrintedValue.Kind.TEXT && FORMULA.matcher(text).lookingAt()) {
      text = "'" + text;
    }
    return NEEDS_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
  }
}
