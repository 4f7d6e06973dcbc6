package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.value.ColumnNames;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Metadata;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a file's ids as they appear. An attribute of their metadata comes from the metadata file,
 * or else from a column beside the readings.
 */
final class Owners {
  private record FirstRow(int number, long line, Map<String, String> values) {}

  private final Schema schema;
  private final @Nullable MetadataFile file;
  private final MetadataColumns inline;
  private final Map<String, String> defaults;
  private final Map<String, FirstRow> firstRows = new HashMap<>();
  private final List<Owner> owners = new ArrayList<>();

  /**
   * @param header the names of all the readings' tables
   * @param queried the attributes that need a column even if they are optional
   */
  Owners(
      Schema schema,
      Header header,
      OwnerSource source,
      @Nullable MetadataFile file,
      InputOptions options,
      Set<String> queried) {
    this.defaults = source.defaults();
    this.schema = schema;
    this.file = file;
    ColumnNames names = options.columnNames(schema);
    List<MetadataAttribute> elsewhere =
        schema.metadata().stream()
            .filter(attribute -> file == null || !file.has(attribute))
            .toList();
    this.inline = new MetadataColumns(elsewhere, names, options.missing());
    for (MetadataAttribute attribute : elsewhere) {
      String name = attribute.name();
      if (header.has(names.of(name))) {
        continue;
      }
      if (names.isRenamed(name)) {
        throw header.lacks(names.of(name), ", which --column names", "");
      }
      if (!defaults.containsKey(name) && (!attribute.optional() || queried.contains(name))) {
        header.requireDecoded();
        if (file != null) {
          file.requireDecodedHeader();
        }
        throw new InvalidInputException(
            file == null ? header.file().name() : file.name(),
            file == null ? header.line() : file.headerLine(),
            "no column holds the metadata attribute %s, which %s; name one with --column %1$s=HEADER%s"
                .formatted(
                    name,
                    attribute.optional() ? "the query uses" : "is not optional in the schema",
                    file == null ? ", or give a file with --metadata" : ""));
      }
    }
  }

  /** Call this last for a row, so that invalid rows make no owner. */
  int number(String id, InputRow row) {
    Map<String, String> values = inline.read(row);
    FirstRow first = firstRows.get(id);
    if (first == null) {
      owners.add(new Owner(id, metadata(id, values)));
      firstRows.put(id, new FirstRow(owners.size() - 1, row.line(), values));
      return owners.size() - 1;
    }
    Optional<String> changed =
        first.values().equals(values)
            ? Optional.empty()
            : inline.changed(row, first.values(), values);
    if (changed.isPresent()) {
      throw InvalidRowException.withAdvice(
          ("%s has another %s on line %d, but metadata is the same for all of an owner's rows;"
                  + " give each %2$s its own file or id, or make it a stream attribute")
              .formatted(Suggestions.quote(id), changed.get(), first.line()));
    }
    return first.number();
  }

  /** Call it after the last row. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>(IdSpellings.warnings(owners));
    List<String> unlisted =
        owners.stream().map(Owner::id).filter(id -> file != null && file.of(id).isEmpty()).toList();
    if (file != null && !unlisted.isEmpty()) {
      warnings.add(
          "%s has no row for %s, such as %s"
              .formatted(
                  file.name(),
                  InputReport.counted(unlisted.size(), "owner"),
                  Suggestions.quote(unlisted.get(0))));
    }
    return warnings;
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
          ? InvalidRowException.of(e)
          : InvalidRowException.of(Suggestions.quote(id) + " has no valid row in " + file.name());
    }
  }
}
