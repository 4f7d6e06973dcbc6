package io.zeph.shared.internal.encoding;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Column;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes readings into a schema's columns. It is immutable, so threads can share it. */
public final class ReadingEncoder {
  private final Schema schema;
  private final Map<String, Integer> indexes = new LinkedHashMap<>();
  private final ColumnAdder[] columns;
  private final int width;

  public ReadingEncoder(Schema schema) {
    this.schema = schema;
    schema.attributes().forEach(attribute -> indexes.put(attribute.name(), indexes.size()));
    columns = new ColumnAdder[schema.columns().size()];
    int offset = 0;
    for (int i = 0; i < columns.length; i++) {
      Column column = schema.columns().get(i);
      columns[i] = new ColumnAdder(column, offset, schema.attributes());
      offset += column.width();
    }
    width = offset;
  }

  /** The length of a tick's vector. */
  public int width() {
    return width;
  }

  public EncodedReading newReading() {
    return new EncodedReading(schema);
  }

  /** The index of the attribute with exactly this name. Any other name is invalid input. */
  public int indexOf(String field) {
    Integer index = indexes.get(field);
    if (index == null) {
      throw new InvalidInputException(Suggestions.unknown("field", field, indexes.keySet()));
    }
    return index;
  }

  /**
   * Replaces a reading's values. A field that is absent or null is a missing value.
   *
   * @return the names of the attributes whose values were clamped
   * @throws InvalidInputException for an unknown, nested, invalid or lacking field; the reading is
   *     then left empty
   */
  public List<String> fill(Map<String, ? extends @Nullable Object> fields, EncodedReading reading) {
    reading.clear();
    List<String> clamped = new ArrayList<>(0);
    try {
      for (Map.Entry<String, ? extends @Nullable Object> field : fields.entrySet()) {
        if (reading.set(indexOf(String.valueOf(field.getKey())), field.getValue())) {
          clamped.add(field.getKey());
        }
      }
      reading.requireComplete();
    } catch (InvalidInputException e) {
      reading.clear();
      throw e;
    }
    return clamped;
  }

  /** Adds a reading to a vector that starts with the schema's columns, without allocating. */
  public void add(EncodedReading reading, long[] vector) {
    for (ColumnAdder column : columns) {
      column.add(reading, vector);
    }
  }
}
