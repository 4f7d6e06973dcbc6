package io.zeph.producer.internal.session;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericEnumSymbol;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** Reads a generic or generated Avro record as a map of plain values. */
public final class AvroFields {
  private static final Conversions.DecimalConversion DECIMALS = new Conversions.DecimalConversion();

  private AvroFields() {}

  public static Map<String, @Nullable Object> of(IndexedRecord record) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Schema.Field field : record.getSchema().getFields()) {
      fields.put(field.name(), plain(record.get(field.pos()), field.schema()));
    }
    return fields;
  }

  private static @Nullable Object plain(@Nullable Object value, Schema schema) {
    if (value instanceof GenericEnumSymbol<?>) {
      return value.toString();
    }
    for (Schema branch : schema.isUnion() ? schema.getTypes() : List.of(schema)) {
      if (branch.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
        if (value instanceof ByteBuffer bytes) {
          return DECIMALS.fromBytes(bytes, branch, decimal);
        }
        if (value instanceof GenericFixed fixed) {
          return DECIMALS.fromFixed(fixed, branch, decimal);
        }
      }
    }
    return value;
  }
}
