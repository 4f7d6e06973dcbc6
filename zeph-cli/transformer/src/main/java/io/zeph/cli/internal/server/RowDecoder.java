package io.zeph.cli.internal.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zeph.cli.internal.http.ApiJson;
import io.zeph.query.internal.result.Row;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.jspecify.annotations.Nullable;

/** Reads a row of a result topic as JSON, whether it was written as JSON or as Avro. */
final class RowDecoder {
  private static final String NAME = "zeph.name";

  private final BinaryMessageDecoder<GenericRecord> avro;

  private final Schema schema;

  RowDecoder(String avroSchema) {
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    model.addLogicalTypeConversion(new TimeConversions.TimestampMillisConversion());
    this.schema = new Schema.Parser().parse(avroSchema);
    this.avro = new BinaryMessageDecoder<>(model, schema);
  }

  Set<String> fieldsWithIntervals() {
    return Stream.ofNullable(schema.getField(Row.CI95))
        .map(field -> field.schema().getTypes().get(1))
        .filter(type -> type.getType() == Schema.Type.RECORD)
        .flatMap(intervals -> intervals.getFields().stream())
        .map(field -> field.getProp(NAME))
        .collect(Collectors.toSet());
  }

  /** Empty for what is no JSON, and no Avro row of this query's shape. */
  Optional<JsonNode> decode(byte[] row) {
    try {
      JsonNode json =
          row.length > 0 && row[0] == '{'
              ? ApiJson.read(new String(row, StandardCharsets.UTF_8), JsonNode.class)
              : tree(avro.decode(row));
      return Optional.of(typed(json, schema));
    } catch (IOException | AvroRuntimeException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static JsonNode tree(@Nullable Object datum) {
    if (datum instanceof GenericRecord record) {
      ObjectNode fields = ApiJson.MAPPER.createObjectNode();
      for (Schema.Field field : record.getSchema().getFields()) {
        fields.set(field.getProp(NAME), tree(record.get(field.pos())));
      }
      return fields;
    }
    if (datum instanceof List<?> items) {
      return ApiJson.MAPPER.createArrayNode().addAll(items.stream().map(RowDecoder::tree).toList());
    }
    if (datum instanceof BigDecimal exact) {
      return DecimalNode.valueOf(exact);
    }
    return ApiJson.MAPPER.valueToTree(datum instanceof CharSequence text ? text.toString() : datum);
  }

  /** Gives each double a fraction, which release 0.1.0 left off whole ones. */
  private static JsonNode typed(JsonNode value, Schema type) {
    if (type.isUnion()) {
      return typed(value, type.getTypes().get(1));
    }
    if (type.getType() == Schema.Type.RECORD && value instanceof ObjectNode fields) {
      for (Schema.Field field : type.getFields()) {
        String name = field.getProp(NAME);
        if (fields.has(name)) {
          fields.set(name, typed(fields.get(name), field.schema()));
        }
      }
    } else if (type.getType() == Schema.Type.ARRAY && value instanceof ArrayNode items) {
      for (int i = 0; i < items.size(); i++) {
        items.set(i, typed(items.get(i), type.getElementType()));
      }
    } else if (type.getType() == Schema.Type.DOUBLE && value.isNumber()) {
      BigDecimal number = value.decimalValue();
      return DecimalNode.valueOf(number.setScale(Math.max(1, number.scale())));
    }
    return value;
  }
}
