package io.zeph.shared.internal.wire;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;

/** Describes, as an Avro schema, the bytes that {@link Codecs} writes for a type. */
final class AvroSchemas {
  private static final String NAMESPACE = "io.zeph";
  private static final Map<Class<?>, Schema.Type> SCALARS =
      Map.of(
          boolean.class, Schema.Type.BOOLEAN,
          int.class, Schema.Type.INT,
          long.class, Schema.Type.LONG,
          String.class, Schema.Type.STRING,
          Bytes.class, Schema.Type.BYTES,
          Secret.class, Schema.Type.BYTES,
          Words.class, Schema.Type.BYTES);

  private final Map<Class<?>, Schema> named = new HashMap<>();

  private final int version;

  private AvroSchemas(int version) {
    this.version = version;
  }

  static Schema of(Class<?> type, int version) {
    return new AvroSchemas(version).describe(type);
  }

  private Schema describe(AnnotatedType type) {
    Class<?> raw = Codecs.rawClass(type);
    Schema schema;
    if (raw == List.class) {
      schema = Schema.createArray(describe(Codecs.lastArgument(type)));
    } else if (raw == Map.class) {
      schema = Schema.createMap(describe(Codecs.lastArgument(type)));
    } else {
      schema = describe(raw);
    }
    return Codecs.isNullable(type)
        ? Schema.createUnion(Schema.create(Schema.Type.NULL), schema)
        : schema;
  }

  private Schema describe(Class<?> type) {
    Schema known = named.get(type);
    if (known != null) {
      return known;
    }
    if (type.isEnum()) {
      List<String> symbols =
          Layouts.constants(type, version).stream().map(Object::toString).toList();
      String fallback =
          Layouts.unknown(type).map(Object::toString).filter(symbols::contains).orElse(null);
      known = Schema.createEnum(nameOf(type), null, NAMESPACE, symbols, fallback);
      named.put(type, known);
      return known;
    }
    if (type.isSealed()) {
      return Schema.createUnion(
          Layouts.variants(type, version).stream().map(this::describe).toList());
    }
    if (!type.isRecord()) {
      return Schema.create(Objects.requireNonNull(SCALARS.get(Codecs.unboxed(type))));
    }
    Schema record = Schema.createRecord(nameOf(type), null, NAMESPACE, false);
    named.put(type, record);
    List<Schema.Field> fields = new ArrayList<>();
    for (RecordComponent component : Layouts.record(type, version).getRecordComponents()) {
      fields.add(new Schema.Field(nameOf(component), describe(component.getAnnotatedType())));
    }
    record.setFields(fields);
    return record;
  }

  private static String nameOf(Class<?> type) {
    WireName name = type.getAnnotation(WireName.class);
    return name == null ? type.getSimpleName() : name.value();
  }

  private static String nameOf(RecordComponent field) {
    WireName name = field.getAnnotation(WireName.class);
    return name == null ? field.getName() : name.value();
  }
}
