package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.Header;
import io.zeph.cli.internal.input.table.InputFile;
import io.zeph.cli.internal.input.table.InputRow;
import io.zeph.cli.internal.input.table.InputTable;
import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.cli.internal.input.table.KnownColumns;
import io.zeph.cli.internal.input.value.ColumnNames;
import io.zeph.cli.internal.input.value.MissingValues;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The file that gives each id its metadata. */
final class MetadataFile {
  private final String name;
  private final String idColumn;
  private final ColumnNames names;
  private final MissingValues missing;
  private final MetadataColumns columns;
  private final List<MetadataAttribute> attributes;
  private final Set<MetadataAttribute> held = new HashSet<>();
  private final Map<String, Map<String, String>> byId = new HashMap<>();
  private @Nullable Header header;
  private long headerLine = 1;

  MetadataFile(
      InputFile file, String idColumn, InputOptions options, Schema schema, InputReport report) {
    this.name = file.name();
    this.idColumn = idColumn;
    names = options.columnNames(schema);
    missing = options.missing();
    attributes = schema.metadata();
    columns = new MetadataColumns(attributes, names, missing);
    new InputTable(file, new KnownColumns(idColumn, List.of(), List.of()))
        .forEach(
            row -> {
              try {
                add(row);
              } catch (InvalidRowException e) {
                report.addInvalidMetadata(name, row.line(), e);
              }
            });
  }

  String name() {
    return name;
  }

  long headerLine() {
    return headerLine;
  }

  void requireDecodedHeader() {
    if (header != null) {
      header.requireDecoded();
    }
  }

  boolean has(MetadataAttribute attribute) {
    return held.contains(attribute);
  }

  Optional<Map<String, String>> of(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  private void add(InputRow row) {
    row.requireWhole();
    if (!row.header().equals(header)) {
      headerLine = header == null ? row.header().line() : headerLine;
      header = row.header();
      attributes.stream()
          .filter(each -> row.header().has(names.of(each.name())))
          .forEach(held::add);
    }
    int ids = row.header().column(idColumn).orElseThrow(() -> row.header().lacks(idColumn, "", ""));
    String id = RowReader.id(row.cell(ids), missing);
    Map<String, String> values = columns.read(row);
    Map<String, String> earlier = byId.computeIfAbsent(id, unused -> new HashMap<>(values));
    // A later table may add attributes.
    values.forEach(earlier::putIfAbsent);
    Optional<String> changed = columns.changed(row, earlier, values);
    if (changed.isPresent()) {
      throw new InvalidInputException(
          name,
          row.line(),
          Suggestions.quote(id) + " has another " + changed.get() + " on an earlier line");
    }
  }
}
