package io.zeph.cli.internal.input;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.zeph.query.internal.result.Row;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.encoding.EncodedReading;
import io.zeph.shared.internal.encoding.ReadingEncoder;
import io.zeph.shared.internal.schema.Schema;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One JSON object on each line. A field that the schema lacks makes the line invalid. */
final class JsonLines implements LineFormat {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();
  private static final TypeReference<LinkedHashMap<String, @Nullable Object>> OBJECT =
      new TypeReference<>() {};

  private final ReadingEncoder encoder;
  private final @Nullable String timeField;

  JsonLines(Schema schema, @Nullable String timeField) {
    this.encoder = new ReadingEncoder(schema);
    this.timeField = timeField;
  }

  @Override
  public Row parse(long line, String text) {
    Map<String, @Nullable Object> fields = object(Cells.tidy(text));
    Object time = timeField == null ? null : fields.remove(timeField);
    return new Row() {
      @Override
      public String time() {
        return Objects.toString(time, "");
      }

      @Override
      public int read(EncodedReading reading) {
        try {
          return encoder.fill(fields, reading).size();
        } catch (InvalidInputException e) {
          throw new InvalidRowException(e);
        }
      }
    };
  }

  private static Map<String, @Nullable Object> object(String text) {
    try {
      if (text.startsWith("{")) {
        return JSON.readValue(text, OBJECT);
      }
    } catch (JsonProcessingException | NumberFormatException e) {
      // The parser's own message may quote a reading.
    }
    throw new InvalidRowException("the line is not one JSON object with distinct fields");
  }
}
