package io.zeph.cli.internal.input;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts text into rows, and knows the line of each. */
final class CsvScanner {
  private static final int MAX_ROW_LENGTH = 1 << 20;
  private static final CsvFactory FACTORY =
      CsvFactory.builder()
          .enable(CsvParser.Feature.TRIM_SPACES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(MAX_ROW_LENGTH).build())
          .build();
  private static final Pattern LINE_END = Pattern.compile("\r\n?|\n");

  private final String file;
  private final CsvParser parser;
  private long line;

  CsvScanner(String file, Reader text, char separator, long firstLine) throws IOException {
    this.file = file;
    this.line = firstLine;
    this.parser = FACTORY.createParser(text);
    parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
  }

  /** The next row, blank or not, or null at the end. */
  @Nullable CsvRow next() throws IOException {
    List<String> cells = new ArrayList<>();
    long length = 0;
    long lines = 1;
    try {
      if (parser.nextToken() == null) {
        return null;
      }
      while (parser.nextToken() == JsonToken.VALUE_STRING) {
        String cell = parser.getText();
        length += cell.length() + 1;
        if (length > MAX_ROW_LENGTH) {
          throw noEnd();
        }
        if (cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0) {
          lines += LINE_END.matcher(cell).results().count();
        }
        cells.add(Cells.tidy(cell));
      }
    } catch (JsonProcessingException e) {
      // The parser's own message may quote a reading.
      throw noEnd();
    }
    CsvRow row = new CsvRow(line, cells);
    line += lines;
    return row;
  }

  private InvalidInputException noEnd() {
    return new InvalidInputException(
        file,
        line,
        "cannot tell where this row ends: a quote is not closed, text follows a closing quote, or"
            + " the row has over a million characters");
  }
}
