package io.zeph.query.internal.result;

import io.zeph.shared.internal.schema.Attribute;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** The Avro types of the values in rows. */
final class AvroTypes {
  /** Holds any 64-bit total, and is the most that common warehouses take. */
  private static final int PRECISION = 38;

  private AvroTypes() {}

  static Schema decimal(int scale) {
    return LogicalTypes.decimal(PRECISION, scale).addToSchema(Schema.create(Schema.Type.BYTES));
  }

  static Schema timestamp() {
    return LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG));
  }

  static Schema optional(Schema type) {
    return Schema.createUnion(Schema.create(Schema.Type.NULL), type);
  }

  static Schema of(Attribute attribute) {
    return switch (attribute.type()) {
      case INTEGER -> Schema.create(Schema.Type.LONG);
      case DECIMAL -> decimal(attribute.scale());
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case ENUM -> Schema.create(Schema.Type.STRING);
    };
  }

  static Schema of(OutputField output) {
    if (output instanceof Statistic statistic) {
      return statistic.type();
    }
    if (output instanceof OutputField.Reading reading) {
      return of(reading.attribute());
    }
    boolean integer = output instanceof OutputField.Label label && label.integer();
    return Schema.create(integer ? Schema.Type.LONG : Schema.Type.STRING);
  }

  static Schema intervalOf(Statistic statistic) {
    Schema bounds = Schema.createArray(Schema.create(Schema.Type.DOUBLE));
    return statistic.perBucket() ? Schema.createArray(optional(bounds)) : bounds;
  }
}
