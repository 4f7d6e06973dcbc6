package io.zeph.cli.internal.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.http.ApiJson;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private final BinaryMessageDecoder<GenericRecord> avro;

  RowDecoder(String avroSchema) {
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    model.addLogicalTypeConversion(new TimeConversions.TimestampMillisConversion());
    this.avro = new BinaryMessageDecoder<>(model, new Schema.Parser().parse(avroSchema));
  }

  /** Empty for what is no row of this query, such as one of an earlier query of its name. */
  Optional<JsonNode> decode(byte[] row) {
    try {
      return Optional.of(
          row.length > 0 && row[0] == '{'
              ? ApiJson.read(new String(row, StandardCharsets.UTF_8), JsonNode.class)
              : ApiJson.MAPPER.valueToTree(plain(avro.decode(row))));
    } catch (IOException | AvroRuntimeException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static @Nullable Object plain(@Nullable Object datum) {
    if (datum instanceof GenericRecord record) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      for (Schema.Field field : record.getSchema().getFields()) {
        fields.put(field.getProp("zeph.name"), plain(record.get(field.pos())));
      }
      return fields;
    }
    if (datum instanceof List<?> items) {
      return items.stream().map(RowDecoder::plain).toList();
    }
    return datum instanceof CharSequence text ? text.toString() : datum;
  }
}
