package io.zeph.cli.internal.input;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The file that gives each id its metadata. */
final class MetadataFile {
  private final String name;
  private final long headerLine;
  private final MetadataColumns columns;
  private final Map<String, Map<String, String>> byId = new HashMap<>();

  MetadataFile(InputFile file, String idColumn, Schema schema, InvalidRows invalid) {
    CsvTable table = CsvTable.open(file, List.of(idColumn));
    int ids = table.header().requiredColumn(idColumn);
    name = file.name();
    headerLine = table.header().line();
    columns = new MetadataColumns(table.header(), schema.metadata());
    table.forEachChecked(invalid, row -> add(Owners.id(row.cell(ids)), row));
  }

  String name() {
    return name;
  }

  long headerLine() {
    return headerLine;
  }

  boolean has(MetadataAttribute attribute) {
    return columns.has(attribute);
  }

  Optional<Map<String, String>> of(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  private void add(String id, CsvRow row) {
    Map<String, String> values = columns.read(row);
    Map<String, String> earlier = byId.putIfAbsent(id, values);
    if (earlier != null && !earlier.equals(values)) {
      throw new InvalidInputException(
          name, row.line(), Suggestions.quote(id) + " has other metadata on an earlier line");
    }
  }
}
