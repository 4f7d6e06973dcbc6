package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import io.zeph.cli.internal.terminal.Terminal;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** The {@code --format} option of a command that prints JSON objects as rows. */
public final class FormatOption {
  @Option(names = "--format", paramLabel = "FORMAT", description = "table (default), jsonl or csv.")
  OutputFormat format = OutputFormat.TABLE;

  public void print(Terminal terminal, JsonNode rows, List<String> fields) {
    try (RowPrinter printer = RowPrinter.create(format, fields, terminal.out())) {
      rows.forEach(row -> printer.print(ApiJson.write(row).getBytes(StandardCharsets.UTF_8)));
    }
  }

  /** Takes the columns from the rows. */
  public void print(Terminal terminal, JsonNode rows) {
    Set<String> fields = new LinkedHashSet<>();
    rows.forEach(row -> row.fieldNames().forEachRemaining(fields::add));
    if (!fields.isEmpty()) {
      print(terminal, rows, List.copyOf(fields));
    }
  }
}
