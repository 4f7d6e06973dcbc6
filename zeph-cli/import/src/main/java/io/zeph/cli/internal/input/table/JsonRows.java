package io.zeph.cli.internal.input.table;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One JSON object on each line. A nested field is named by its path, as in {@code data.kwh}. */
final class JsonRows implements RowSource {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();
  private static final int MAX_PATH_LENGTH = 256;
  private static final Pattern START = Pattern.compile("\\{.*|\\[\\h*(\\{.*)?");

  private final InputFile file;
  private final Lines lines;
  private Header header;

  JsonRows(InputFile file, Lines lines) {
    this.file = file;
    this.lines = lines;
    this.header = new Header(file, lines.number(), Header.JSON, List.of());
  }

  /** Whether a file with this first line is JSON. */
  static boolean starts(String line) {
    return START.matcher(CellText.tidy(line)).matches();
  }

  @Override
  public @Nullable InputRow next() throws IOException {
    for (String line; (line = lines.peek(0)) != null; ) {
      long number = lines.number();
      lines.skip(1);
      String text = CellText.tidy(line);
      if (header.names().isEmpty() && (text.equals("{") || text.startsWith("["))) {
        throw new InvalidInputException(
            file.name(),
            number,
            "this JSON needs one object on each line, which jq -c '"
                + (text.equals("{") ? "." : ".[]")
                + "' writes");
      }
      if (!text.isEmpty() && !HeaderSearch.isComment(text)) {
        return parse(number, text);
      }
    }
    return null;
  }

  private InputRow parse(long number, String text) throws IOException {
    List<String> names = new ArrayList<>();
    List<String> cells = new ArrayList<>();
    try (JsonParser parser = FACTORY.createParser(text)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        readObject(parser, text, "", names, cells);
        if (parser.nextToken() == null) {
          if (!names.equals(header.names())) {
            header = new Header(file, number, Header.JSON, names);
          }
          return new InputRow(number, header, cells, null);
        }
      }
    } catch (JsonProcessingException e) {
      // The parser's own message may quote a reading.
    }
    return InputRow.broken(number, header, "the line is not one JSON object with distinct fields");
  }

  private static void readObject(
      JsonParser parser, String text, String path, List<String> names, List<String> cells)
      throws IOException {
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = path + CellText.tidy(parser.currentName());
      JsonToken token = parser.nextToken();
      if (token == JsonToken.START_OBJECT && name.length() < MAX_PATH_LENGTH) {
        readObject(parser, text, name + ".", names, cells);
      } else {
        names.add(name);
        cells.add(token == JsonToken.VALUE_NULL ? "" : valueText(parser, text));
      }
    }
  }

  /** A number keeps its digits, and an array stays as it is written. */
  private static String valueText(JsonParser parser, String text) throws IOException {
    if (parser.currentToken().isScalarValue()) {
      return CellText.tidy(parser.getText());
    }
    int start = (int) parser.currentTokenLocation().getCharOffset();
    parser.skipChildren();
    return text.substring(start, (int) parser.currentTokenLocation().getCharOffset() + 1);
  }
}
