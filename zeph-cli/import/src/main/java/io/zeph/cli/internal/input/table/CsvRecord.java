package io.zeph.cli.internal.input.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tidied cells of one CSV row.
 *
 * @param lines how many lines it takes, since a quoted cell can hold line breaks
 */
record CsvRecord(List<String> cells, int lines) {
  private static final CsvFactory FACTORY =
      CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

  /**
   * The row that starts on the next line. It is null if a quote does not close within {@code
   * maxLines} and a million characters, or if text follows a closing quote.
   */
  static @Nullable CsvRecord peek(Lines lines, char separator, int maxLines) throws IOException {
    // The parser gets one row at a time. Over a pipe it would hold each back until the next came,
    // and it would take a quote in a comment for the start of a cell.
    StringBuilder text = new StringBuilder();
    for (int count = 0; count < maxLines && text.length() <= Lines.MAX_LENGTH; count++) {
      String line = lines.peek(count);
      if (line == null) {
        break;
      }
      text.append(line);
      if (!endsInQuotes(line, separator, /* startsInQuotes= */ count > 0)) {
        return split(text.toString(), separator, count + 1);
      }
      text.append('\n');
    }
    return null;
  }

  private static boolean endsInQuotes(String line, char separator, boolean startsInQuotes) {
    boolean inQuotes = startsInQuotes;
    // At a cell's start, and after a closing quote, where a second one makes a literal quote.
    boolean quoteOpens = true;
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      if (c == '"' && (inQuotes || quoteOpens)) {
        inQuotes = !inQuotes;
        quoteOpens = true;
      } else {
        quoteOpens = c == separator || (quoteOpens && c <= ' ');
      }
    }
    return inQuotes;
  }

  private static @Nullable CsvRecord split(String text, char separator, int lines)
      throws IOException {
    List<String> cells = new ArrayList<>();
    try (CsvParser parser = FACTORY.createParser(text)) {
      parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
      parser.nextToken();
      while (parser.nextToken() == JsonToken.VALUE_STRING) {
        cells.add(CellText.withoutFormula(CellText.tidy(parser.getText())));
      }
    } catch (JsonProcessingException e) {
      // The parser's own message may quote a reading.
      return null;
    }
    return new CsvRecord(cells, lines);
  }
}
