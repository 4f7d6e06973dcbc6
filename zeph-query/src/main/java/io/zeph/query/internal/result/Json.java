package io.zeph.query.internal.result;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the values of rows: times in ISO 8601, and numbers without an exponent. */
final class Json {
  private static final ObjectWriter WRITER =
      JsonMapper.builder()
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .addModule(new SimpleModule().addSerializer(Instant.class, ToStringSerializer.instance))
          .build()
          .writer();

  private static final ObjectReader READER =
      JsonMapper.builder()
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.USE_BIG_INTEGER_FOR_INTS)
          .build()
          .readerForMapOf(Object.class);

  private Json() {}

  static String of(Object value) {
    try {
      return WRITER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean isText(Object value) {
    return value instanceof String || value instanceof Instant;
  }

  /**
   * The fields of an object that {@link #of} wrote. Every number is a BigDecimal with the digits
   * that it had.
   */
  static Map<String, @Nullable Object> parse(String json) {
    try {
      Map<String, @Nullable Object> fields = READER.readValue(json);
      fields.replaceAll((name, value) -> withDecimals(value));
      return fields;
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable Object withDecimals(@Nullable Object value) {
    if (value instanceof List<?> entries) {
      return entries.stream().<@Nullable Object>map(Json::withDecimals).toList();
    }
    return value instanceof BigInteger whole ? new BigDecimal(whole) : value;
  }
}
