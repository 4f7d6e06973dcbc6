package io.zeph.cli.internal.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Durations;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The APIs' JSON: names in snake case, times in ISO 8601, exact decimals, no unknown fields. */
public final class ApiJson {
  public static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .addModule(times())
          .addModule(decimals())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
          .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private ApiJson() {}

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Throws an {@link IllegalArgumentException} that names the place but quotes no value. */
  public static <T> T read(String json, Class<T> type) {
    try {
      T value = MAPPER.readValue(json, type);
      if (value == null) {
        throw new IllegalArgumentException("expected a JSON object");
      }
      return value;
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(describe(e));
    }
  }

  /** For the constructor of a record that is read from JSON. */
  public static void require(String field, @Nullable Object value) {
    if (value == null) {
      throw new InvalidInputException("the field " + field + " is missing");
    }
  }

  private static SimpleModule times() {
    return new SimpleModule()
        .addSerializer(Instant.class, ToStringSerializer.instance)
        .addSerializer(
            Duration.class,
            new JsonSerializer<>() {
              @Override
              public void serialize(Duration time, JsonGenerator out, SerializerProvider unused)
                  throws IOException {
                out.writeString(Durations.format(time.toMillis()));
              }
            });
  }

  /** Writes 1 as 1.0, so that clients see one type for whole and fractional amounts. */
  private static SimpleModule decimals() {
    return new SimpleModule("decimals")
        .addSerializer(
            BigDecimal.class,
            new JsonSerializer<>() {
              @Override
              public void serialize(BigDecimal number, JsonGenerator out, SerializerProvider unused)
                  throws IOException {
                out.writeNumber(number.setScale(Math.max(1, number.scale())));
              }
            });
  }

  private static String describe(JsonProcessingException failure) {
    if (failure.getCause() instanceof InvalidInputException refusal) {
      return String.valueOf(refusal.getMessage());
    }
    if (failure instanceof UnrecognizedPropertyException unknown) {
      return "unknown field " + unknown.getPropertyName();
    }
    if (failure instanceof JsonMappingException mapping) {
      String field =
          mapping.getPath().stream()
              .map(step -> Objects.requireNonNullElse(step.getFieldName(), "" + step.getIndex()))
              .collect(Collectors.joining("."));
      return field.isEmpty() ? "expected one JSON object" : "the field " + field + " is malformed";
    }
    return failure.getLocation() == null
        ? "the JSON is nested too deeply or has too long a value"
        : "malformed JSON at line %d, column %d"
            .formatted(failure.getLocation().getLineNr(), failure.getLocation().getColumnNr());
  }
}
