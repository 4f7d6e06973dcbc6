package io.zeph.controller.internal.owner;

import io.zeph.controller.SchemaInfo;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaEvolution;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The controller's own copies of all versions of its schemas. */
public final class SchemaStore {
  private final Ledger ledger;
  private final Map<String, List<Schema>> versions = new TreeMap<>();

  public SchemaStore(Ledger ledger) {
    this.ledger = ledger;
    ledger
        .query("SELECT yaml FROM schema_version ORDER BY name, version", row -> row.getString(1))
        .forEach(yaml -> add(SchemaParser.parse("a stored schema", yaml)));
  }

  /** The version that a stream's device has in an epoch. */
  public Schema of(StreamState stream, int epoch) {
    return versionsOf(stream.schema()).get(stream.epochs().get(epoch).schemaVersion() - 1);
  }

  public Schema latest(String name) {
    return versionsOf(name).get(latestVersion(name) - 1);
  }

  public List<SchemaInfo> list() {
    List<SchemaInfo> all = new ArrayList<>();
    versions.forEach(
        (name, list) -> {
          for (int i = 0; i < list.size(); i++) {
            all.add(new SchemaInfo(name, i + 1, list.get(i).yaml()));
          }
        });
    return all;
  }

  int latestVersion(String name) {
    return versionsOf(name).size();
  }

  SchemaInfo register(String source, Schema written, SchemaDefaults forFirst) {
    List<Schema> known = versions.getOrDefault(written.name(), List.of());
    for (int i = 0; i < known.size(); i++) {
      if (SchemaDefaults.isSame(written, known.get(i))) {
        return new SchemaInfo(written.name(), i + 1, known.get(i).yaml());
      }
    }
    Schema schema;
    if (known.isEmpty()) {
      schema = forFirst.apply(source, written);
    } else {
      Schema latest = latest(written.name());
      schema = SchemaDefaults.after(latest).apply(source, written);
      SchemaEvolution.check(latest, schema);
    }
    int version = known.size() + 1;
    ledger.update(
        "INSERT INTO schema_version VALUES (?, ?, ?)", schema.name(), version, schema.yaml());
    add(schema);
    return new SchemaInfo(schema.name(), version, schema.yaml());
  }

  private void add(Schema schema) {
    versions.computeIfAbsent(schema.name(), unused -> new ArrayList<>()).add(schema);
  }

  private List<Schema> versionsOf(String name) {
    List<Schema> known = versions.get(name);
    if (known == null) {
      throw new InvalidInputException(
          Suggestions.unknown("schema", name, List.copyOf(versions.keySet())));
    }
    return known;
  }
}
