package io.zeph.query.internal.result;

import io.zeph.query.internal.expression.Decimals;
import io.zeph.query.internal.expression.Type;
import io.zeph.shared.internal.schema.Attribute;
import java.util.List;
import java.util.Objects;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The Avro types of the values in rows. */
final class AvroTypes {

  private AvroTypes() {}

  static Schema decimal(int scale) {
    return LogicalTypes.decimal(Decimals.MAX_DIGITS, scale)
        .addToSchema(Schema.create(Schema.Type.BYTES));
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
    if (output instanceof Computed computed) {
      return computed.formula().avroType();
    }
    boolean integer =
        output instanceof OutputField.WindowBound
            || output instanceof OutputField.Proved
            || (output instanceof OutputField.Label label && label.integer());
    return Schema.create(integer ? Schema.Type.LONG : Schema.Type.STRING);
  }

  static Schema of(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case NULL, TEXT -> Schema.create(Schema.Type.STRING);
      case INTEGER -> Schema.create(Schema.Type.LONG);
      case DECIMAL -> decimal(type.scale());
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case ARRAY -> Schema.createArray(optional(of(Objects.requireNonNull(type.element()))));
    };
  }

  /** The reverse, given what Avro does not say of a text or an array. */
  static Type typeOf(Schema avro, List<String> symbols, Type.@Nullable Buckets buckets) {
    return switch (avro.getType()) {
      case UNION -> typeOf(avro.getTypes().get(1), symbols, buckets);
      case ARRAY -> Type.array(typeOf(avro.getElementType(), symbols, null), buckets);
      case BOOLEAN -> Type.BOOLEAN;
      case LONG -> Type.INTEGER;
      case DOUBLE -> Type.DOUBLE;
      case BYTES -> Type.decimal(((LogicalTypes.Decimal) avro.getLogicalType()).getScale());
      default -> Type.text(symbols);
    };
  }

  static Schema interval(boolean perBucket) {
    Schema bounds = Schema.createArray(Schema.create(Schema.Type.DOUBLE));
    return perBucket ? Schema.createArray(optional(bounds)) : bounds;
  }
}
