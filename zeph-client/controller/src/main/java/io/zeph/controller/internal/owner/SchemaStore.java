package io.zeph.controller.internal.owner;

import io.zeph.controller.SchemaInfo;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.proved.FunctionCheck;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaDefaults;
import io.zeph.shared.internal.schema.SchemaEvolution;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The controller's own copies of all versions of its schemas. */
public final class SchemaStore {
  private final Ledger ledger;
  private final Map<String, List<Schema>> versions = new TreeMap<>();

  /** Versions that only came with a moved owner. They are numbered from 0 downwards. */
  private final Map<String, List<Schema>> inherited = new TreeMap<>();

  public SchemaStore(Ledger ledger) {
    this.ledger = ledger;
    ledger
        .query(
            "SELECT version, yaml FROM schema_version ORDER BY name, abs(version)",
            row -> Map.entry(row.getInt(1), row.getString(2)))
        .forEach(row -> add(row.getKey(), SchemaParser.parse("a stored schema", row.getValue())));
  }

  /** The version that a stream's device has in an epoch. */
  public Schema of(StreamState stream, int epoch) {
    int version = stream.epochs().get(epoch).schemaVersion();
    return version > 0
        ? versionsOf(stream.schema()).get(version - 1)
        : Objects.requireNonNull(inherited.get(stream.schema())).get(-version);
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
    FunctionCheck.require(source, written);
    Schema schema;
    if (known.isEmpty()) {
      schema = forFirst.apply(source, written);
    } else {
      Schema latest = latest(written.name());
      schema = SchemaDefaults.after(latest).apply(source, written);
      SchemaEvolution.check(latest, schema);
    }
    int version = known.size() + 1;
    store(version, schema);
    return new SchemaInfo(schema.name(), version, schema.yaml());
  }

  /**
   * Finds or gives a number to a version from another ledger. The latest stays as it is, since
   * other owners use it.
   */
  int inherit(String yaml) {
    Schema schema = SchemaParser.parse("the owner's schema", yaml);
    try {
      SchemaEvolution.check(schema, latest(schema.name()));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          "first register the schema '%s' as the old controller has it: %s"
              .formatted(schema.name(), e.getMessage()));
    }
    int registered = versionsOf(schema.name()).stream().map(Schema::yaml).toList().indexOf(yaml);
    if (registered >= 0) {
      return registered + 1;
    }
    List<String> others =
        inherited.getOrDefault(schema.name(), List.of()).stream().map(Schema::yaml).toList();
    if (others.contains(yaml)) {
      return -others.indexOf(yaml);
    }
    store(-others.size(), schema);
    return -others.size();
  }

  private void store(int version, Schema schema) {
    ledger.update(
        "INSERT INTO schema_version VALUES (?, ?, ?)", schema.name(), version, schema.yaml());
    add(version, schema);
  }

  private void add(int version, Schema schema) {
    (version > 0 ? versions : inherited)
        .computeIfAbsent(schema.name(), unused -> new ArrayList<>())
        .add(schema);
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
