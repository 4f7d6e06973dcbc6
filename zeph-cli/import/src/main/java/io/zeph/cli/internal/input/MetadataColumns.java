package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.value.ColumnNames;
import io.zeph.cli.internal.input.value.MissingValues;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Metadata;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The columns that hold some of a schema's metadata attributes, in each of a file's tables. */
final class MetadataColumns {
  private final List<MetadataAttribute> wanted;
  private final ColumnNames names;
  private final MissingValues missing;
  private final Map<MetadataAttribute, Integer> columns = new LinkedHashMap<>();
  private @Nullable Header header;

  MetadataColumns(List<MetadataAttribute> wanted, ColumnNames names, MissingValues missing) {
    this.wanted = wanted;
    this.names = names;
    this.missing = missing;
  }

  /** The row's values in their canonical spelling, without the missing ones. */
  Map<String, String> read(InputRow row) {
    locate(row.header());
    Map<String, String> values = new HashMap<>();
    columns.forEach(
        (attribute, column) -> {
          String cell = row.cell(column);
          if (!isMissing(attribute, cell)) {
            values.put(attribute.name(), canonical(attribute, cell));
          } else if (!attribute.optional()) {
            throw InvalidRowException.of(
                attribute.name() + " has no value, and is not optional in the schema");
          }
        });
    return values;
  }

  /** The first of the row's attributes whose value was another before. */
  Optional<String> changed(InputRow row, Map<String, String> before, Map<String, String> now) {
    locate(row.header());
    return columns.keySet().stream()
        .map(MetadataAttribute::name)
        .filter(name -> !Objects.equals(before.get(name), now.get(name)))
        .findFirst();
  }

  private boolean isMissing(MetadataAttribute attribute, String cell) {
    return switch (attribute.type()) {
      case STRING -> missing.inText(cell);
      case INTEGER -> missing.inNumbers(cell);
      case ENUM -> missing.inEnum(cell, attribute.symbols());
    };
  }

  private void locate(Header table) {
    if (!table.equals(header)) {
      header = table;
      columns.clear();
      for (MetadataAttribute attribute : wanted) {
        table
            .column(names.of(attribute.name()))
            .ifPresent(column -> columns.put(attribute, column));
      }
    }
  }

  private static String canonical(MetadataAttribute attribute, String cell) {
    try {
      return Metadata.canonical(attribute, cell);
    } catch (InvalidInputException e) {
      throw attribute.type() == MetadataAttribute.Type.STRING
          ? InvalidRowException.of(e)
          : InvalidRowException.withAdvice(
              e.getMessage() + " (--missing names a text that stands for no value)");
    }
  }
}
