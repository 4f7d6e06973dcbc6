package io.zeph.server.internal.planner;

import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.shared.internal.message.FormerMetadata;
import io.zeph.shared.internal.plan.Condition;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.schema.MetadataAttribute;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** How a query sorts streams into groups by their metadata. */
final class Grouping {
  private final BoundQuery query;
  private final boolean population;

  /** The metadata that a row says its streams have. */
  private final List<String> stated;

  Grouping(BoundQuery query) {
    this.query = query;
    this.population = query.disclosure().scope() == Disclosure.Scope.POPULATION;
    this.stated =
        population
            ? query.groupBy()
            : query.projection().sources().stream()
                .filter(OutputField.Label.class::isInstance)
                .map(label -> ((OutputField.Label) label).attribute())
                .filter(attribute -> !attribute.equals(MetadataAttribute.STREAM_ID))
                .distinct()
                .toList();
  }

  /** What tells a stream's group from the query's others. */
  Map<String, String> identityOf(String stream, Map<String, String> metadata) {
    if (!population) {
      return Map.of(MetadataAttribute.STREAM_ID, stream);
    }
    return stated.isEmpty() ? Map.of() : statedOf(metadata);
  }

  /** The same under each metadata that the stream has had. */
  Stream<Map<String, String>> identitiesOf(CatalogStream stream) {
    return Stream.concat(
            Stream.of(stream.metadata()),
            stream.formerMetadata().stream().map(FormerMetadata::values))
        .map(metadata -> identityOf(stream.id(), metadata));
  }

  /**
   * The condition that controllers check each of a group's streams against, so that no row is
   * wrongly labelled.
   */
  Condition filterOf(Map<String, String> identity, Map<String, String> labels) {
    Map<String, String> values = statedOf(labels);
    values.putAll(identity);
    List<Condition> tests = new ArrayList<>(List.of(query.filter()));
    values.forEach(
        (attribute, value) ->
            tests.add(new Condition.Compare(attribute, Condition.Operator.EQUAL, value, false)));
    stated.stream()
        .filter(attribute -> !values.containsKey(attribute))
        .forEach(attribute -> tests.add(new Condition.IsNull(attribute)));
    return new Condition.All(tests);
  }

  private Map<String, String> statedOf(Map<String, String> metadata) {
    Map<String, String> values = new TreeMap<>();
    for (String attribute : stated) {
      String value = metadata.get(attribute);
      if (value != null) {
        values.put(attribute, value);
      }
    }
    return values;
  }
}
