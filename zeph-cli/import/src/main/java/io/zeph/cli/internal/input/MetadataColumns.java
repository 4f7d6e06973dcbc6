package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Metadata;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The columns of a table that hold some of a schema's metadata attributes. */
final class MetadataColumns {
  private final Map<MetadataAttribute, Integer> columns = new LinkedHashMap<>();

  MetadataColumns(CsvHeader header, List<MetadataAttribute> wanted) {
    for (MetadataAttribute attribute : wanted) {
      header.column(attribute.name()).ifPresent(column -> columns.put(attribute, column));
    }
  }

  boolean has(MetadataAttribute attribute) {
    return columns.containsKey(attribute);
  }

  /** The row's values in their canonical spelling, without the missing ones. */
  Map<String, String> read(CsvRow row) {
    Map<String, String> values = new HashMap<>();
    columns.forEach(
        (attribute, column) -> {
          String cell = row.cell(column);
          if (!Cells.isMissing(cell) || attribute.symbols().contains(cell)) {
            values.put(attribute.name(), canonical(attribute, cell));
          } else if (!attribute.optional()) {
            throw new InvalidRowException(
                attribute.name() + " has no value, and is not optional in the schema");
          }
        });
    return values;
  }

  private static String canonical(MetadataAttribute attribute, String cell) {
    try {
      return Metadata.canonical(attribute, cell);
    } catch (InvalidInputException e) {
      throw new InvalidRowException(e);
    }
  }
}
