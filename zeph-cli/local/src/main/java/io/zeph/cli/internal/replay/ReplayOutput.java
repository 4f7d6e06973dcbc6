package io.zeph.cli.internal.replay;

import com.fasterxml.jackson.databind.node.TextNode;
import io.zeph.cli.internal.output.OutputFormat;
import io.zeph.cli.internal.output.RowPrinter;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints rows query by query. Those of several queries begin with their query's name. */
final class ReplayOutput {
  static final String QUERY = "query";

  private final OutputFormat format;
  private final PrintWriter out;
  private final Map<String, List<String>> fields;
  private @Nullable RowPrinter printer;
  private String name = "";
  private long printed;

  /** Takes the fields of each query by its name, in the order of printing. */
  ReplayOutput(OutputFormat format, PrintWriter out, Map<String, List<String>> fields) {
    this.format = format;
    this.out = out;
    this.fields = fields;
  }

  /** Each query gets a table of its own, but a CSV file has one header for all. */
  void begin(String query) {
    name = query;
    if (format == OutputFormat.TABLE) {
      out.print(printer == null ? "" : "\n");
      printer = create(Objects.requireNonNull(fields.get(query)).stream());
    } else if (printer == null) {
      printer = create(fields.values().stream().flatMap(List::stream).distinct());
    }
  }

  void print(byte[] row) {
    Objects.requireNonNull(printer).print(fields.size() == 1 ? row : named(row));
    printed++;
  }

  /** Shows the rows so far, except in a table, which lines up best when it is flushed seldom. */
  void flush() {
    if (format != OutputFormat.TABLE) {
      Objects.requireNonNull(printer).flush();
    }
  }

  /** Follows a query's last row. */
  void end() {
    flush();
    if (format == OutputFormat.TABLE) {
      Objects.requireNonNull(printer).close();
    }
  }

  long printed() {
    return printed;
  }

  private RowPrinter create(Stream<String> columns) {
    return RowPrinter.create(
        format,
        (fields.size() == 1 ? columns : Stream.concat(Stream.of(QUERY), columns)).toList(),
        out);
  }

  /** Edits the text, since parsing it could change how numbers are spelled. */
  private byte[] named(byte[] row) {
    String json = new String(row, StandardCharsets.UTF_8);
    return "{\"%s\":%s,%s"
        .formatted(QUERY, TextNode.valueOf(name), json.substring(json.indexOf('{') + 1))
        .getBytes(StandardCharsets.UTF_8);
  }
}
