package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Metadata;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a file's ids as they appear. An attribute of their metadata comes from the metadata file,
 * or else from a column beside the readings.
 */
final class Owners {
  private final Schema schema;
  private final @Nullable MetadataFile file;
  private final MetadataColumns inline;
  private final Map<String, String> defaults;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final List<Owner> owners = new ArrayList<>();
  private final List<Map<String, String>> inlineValues = new ArrayList<>();

  /** {@code queried} names the attributes that need a column even if they are optional. */
  Owners(
      Schema schema,
      CsvHeader header,
      @Nullable MetadataFile file,
      Map<String, String> defaults,
      Set<String> queried) {
    this.defaults = defaults;
    this.schema = schema;
    this.file = file;
    List<MetadataAttribute> elsewhere =
        schema.metadata().stream()
            .filter(attribute -> file == null || !file.has(attribute))
            .toList();
    this.inline = new MetadataColumns(header, elsewhere);
    for (MetadataAttribute attribute : elsewhere) {
      if (!inline.has(attribute)
          && !defaults.containsKey(attribute.name())
          && (!attribute.optional() || queried.contains(attribute.name()))) {
        throw new InvalidInputException(
            file == null ? header.file() : file.name(),
            file == null ? header.line() : file.headerLine(),
            "no column holds the metadata attribute "
                + attribute.name()
                + (attribute.optional()
                    ? ", which the query uses"
                    : ", which is not optional in the schema")
                + (file == null ? "; give it in a file with --metadata" : ""));
      }
    }
  }

  static String id(String cell) {
    if (Cells.isMissing(cell)) {
      throw new InvalidRowException("the id is missing");
    }
    try {
      return Names.require("stream", cell);
    } catch (InvalidInputException e) {
      throw new InvalidRowException(e);
    }
  }

  /** Call this last for a row, so that invalid rows make no owner. */
  int number(String id, CsvRow row) {
    Map<String, String> values = inline.read(row);
    Integer known = numbers.get(id);
    if (known == null) {
      owners.add(new Owner(id, metadata(id, values)));
      inlineValues.add(values);
      numbers.put(id, owners.size() - 1);
      return owners.size() - 1;
    }
    if (!inlineValues.get(known).equals(values)) {
      throw new InvalidRowException(
          Suggestions.quote(id) + " has other metadata on an earlier line");
    }
    return known;
  }

  List<Owner> all() {
    return List.copyOf(owners);
  }

  private Map<String, String> metadata(String id, Map<String, String> values) {
    Map<String, String> metadata = new HashMap<>(defaults);
    metadata.putAll(values);
    if (file != null) {
      file.of(id).ifPresent(metadata::putAll);
    }
    try {
      return Metadata.validate(schema, metadata);
    } catch (InvalidInputException e) {
      throw file == null
          ? new InvalidRowException(e)
          : new InvalidRowException(Suggestions.quote(id) + " has no valid row in " + file.name());
    }
  }
}
