package io.zeph.query.internal.result;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.message.BinaryMessageEncoder;
import org.jspecify.annotations.Nullable;

/** Writes rows in Avro's single-object encoding. */
final class AvroRows {
  private static final String NAMESPACE = "io.zeph.results";

  /** The property in which a field keeps the name that the query gave it. */
  private static final String NAME_IN_QUERY = "zeph.name";

  private final Schema schema;
  private final BinaryMessageEncoder<Object> encoder;

  AvroRows(Schema schema) {
    this.schema = schema;
    this.encoder = new BinaryMessageEncoder<>(new GenericData(), schema);
  }

  /** A record in which every field is optional. Names that Avro accepts stay as they are. */
  static Schema recordOf(String name, Map<String, Schema> types) {
    Set<String> taken = new HashSet<>(types.keySet());
    Map<String, Integer> repeats = new HashMap<>();
    List<Schema.Field> fields = new ArrayList<>();
    types.forEach(
        (original, type) -> {
          String base = safe(original);
          String unique = base;
          while (!base.equals(original) && !taken.add(unique)) {
            unique = base + "_" + (1 + repeats.merge(base, 1, Integer::sum));
          }
          Schema.Field field =
              new Schema.Field(unique, AvroTypes.optional(type), null, JsonProperties.NULL_VALUE);
          field.addProp(NAME_IN_QUERY, original);
          fields.add(field);
        });
    return Schema.createRecord(safe(name), null, NAMESPACE, false, fields);
  }

  Schema schema() {
    return schema;
  }

  byte[] encode(Row row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      encoder.encode(datum(row.values(), schema), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static String safe(String name) {
    String safe = name.replaceFirst("\\W+$", "").replaceAll("\\W+", "_");
    return safe.isEmpty() || Character.isDigit(safe.charAt(0)) ? "_" + safe : safe;
  }

  private static @Nullable Object datum(@Nullable Object value, Schema type) {
    if (value == null) {
      return null;
    }
    return switch (type.getType()) {
      case UNION -> datum(value, type.getTypes().get(1));
      case RECORD -> {
        GenericData.Record record = new GenericData.Record(type);
        for (Schema.Field field : type.getFields()) {
          Object member = ((Map<?, ?>) value).get(field.getProp(NAME_IN_QUERY));
          record.put(field.pos(), datum(member, field.schema()));
        }
        yield record;
      }
      case ARRAY ->
          ((List<?>) value).stream().map(each -> datum(each, type.getElementType())).toList();
      case BYTES -> ByteBuffer.wrap(((BigDecimal) value).unscaledValue().toByteArray());
      case LONG ->
          value instanceof Instant time ? time.toEpochMilli() : ((Number) value).longValue();
      case DOUBLE -> ((Number) value).doubleValue();
      default -> value;
    };
  }
}
