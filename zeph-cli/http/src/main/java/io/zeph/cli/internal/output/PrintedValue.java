package io.zeph.cli.internal.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.zeph.shared.ZephException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** A value of a row. Numbers, arrays and objects keep the text that the row has for them. */
record PrintedValue(Kind kind, String text) {
  enum Kind {
    ABSENT,
    NULL,
    NUMBER,
    TEXT,
    /** A boolean, array or object. */
    JSON
  }

  static final PrintedValue ABSENT = new PrintedValue(Kind.ABSENT, "");

  private static final JsonFactory FACTORY = new JsonFactory();

  static Map<String, PrintedValue> parseRow(byte[] row) {
    String json = new String(row, StandardCharsets.UTF_8);
    try (JsonParser parser = FACTORY.createParser(json)) {
      Map<String, PrintedValue> cells = new HashMap<>();
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
          cells.put(name, next(parser, json));
        }
        if (parser.nextToken() == null) {
          return cells;
        }
      }
      throw new IOException("not one object");
    } catch (IOException e) {
      throw new ZephException("the results hold a row that is not a JSON object", e);
    }
  }

  private static PrintedValue next(JsonParser parser, String json) throws IOException {
    return switch (parser.nextToken()) {
      case VALUE_NULL -> new PrintedValue(Kind.NULL, "");
      case VALUE_STRING -> new PrintedValue(Kind.TEXT, parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new PrintedValue(Kind.NUMBER, parser.getText());
      case START_ARRAY, START_OBJECT -> {
        int start = (int) parser.currentTokenLocation().getCharOffset();
        int end = (int) parser.skipChildren().currentLocation().getCharOffset();
        yield new PrintedValue(Kind.JSON, json.substring(start, end));
      }
      default -> new PrintedValue(Kind.JSON, parser.getText());
    };
  }
}
