package io.zeph.cli.internal.input;

import io.zeph.query.internal.result.Row;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Schema;
import java.io.IOException;
import java.io.StringReader;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** CSV, read line by line: a scanner over a pipe would hold a row back until the next one came. */
final class CsvLines implements LineFormat {
  private final CsvHeader header;
  private final ValueColumns values;
  private final int timeColumn;

  CsvLines(CsvHeader header, Schema schema, @Nullable String timeColumn) {
    this.header = header;
    this.values = new ValueColumns(schema, header, Set.of());
    this.timeColumn = timeColumn == null ? -1 : header.requiredColumn(timeColumn);
    if (schema.attributes().stream().allMatch(each -> header.column(each.name()).isEmpty())) {
      throw header.lacks(schema.attributes().get(0).name(), ", nor after any other attribute");
    }
  }

  /** Names by which to find the header, and its separator. */
  static List<String> requiredColumns(
      Schema schema, @Nullable String timeColumn, String firstLine) {
    String lowerCase = firstLine.toLowerCase(Locale.ROOT);
    Stream<String> attributes =
        schema.attributes().stream().filter(each -> !each.optional()).map(Attribute::name);
    List<String> required = Stream.concat(Stream.ofNullable(timeColumn), attributes).toList();
    if (!required.isEmpty()) {
      return required;
    }
    return schema.attributes().stream()
        .map(Attribute::name)
        .filter(name -> lowerCase.contains(name.toLowerCase(Locale.ROOT)))
        .max(Comparator.comparingInt(String::length))
        .stream()
        .toList();
  }

  @Override
  public @Nullable Row parse(long line, String text) {
    CsvRow row = line <= header.line() ? null : scan(line, text);
    if (row == null || row.isBlankFrom(0) || row.cells().equals(header.names())) {
      return null;
    }
    if (!row.isBlankFrom(header.names().size())) {
      throw new InvalidRowException(
          "the row has more cells than the header; a cell that holds the separator needs quotes");
    }
    return new Row() {
      @Override
      public String time() {
        return row.cell(timeColumn);
      }

      @Override
      public void observe() {
        values.observe(row);
      }

      @Override
      public int read(EncodedReading reading) {
        return values.read(row, reading);
      }
    };
  }

  private @Nullable CsvRow scan(long line, String text) {
    try {
      return new CsvScanner(header.file(), new StringReader(text), header.separator(), line).next();
    } catch (IOException | InvalidInputException e) {
      throw new InvalidRowException("a quote is not closed on this line, or text follows one");
    }
  }
}
