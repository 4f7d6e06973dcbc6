package io.zeph.cli.internal.output;

import io.zeph.cli.internal.terminal.SafeText;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Prints each row as it came, on one line. */
final class JsonLinesPrinter implements RowPrinter {
  /** In valid JSON these stand only between tokens. */
  private static final Pattern LAYOUT = Pattern.compile("[\t\r\n]");

  private final PrintWriter out;

  JsonLinesPrinter(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void print(byte[] row) {
    PrintedValue.parseRow(row);
    String json = new String(row, StandardCharsets.UTF_8);
    out.print(SafeText.of(LAYOUT.matcher(json).replaceAll("")) + "\n");
  }

  @Override
  public void flush() {
    out.flush();
  }
}
