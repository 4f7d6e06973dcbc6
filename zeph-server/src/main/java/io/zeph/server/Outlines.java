package io.zeph.server;

import io.zeph.query.internal.result.Computed;
import io.zeph.query.internal.result.OutputField;
import io.zeph.query.internal.result.Series;
import io.zeph.query.internal.result.Statistic;
import io.zeph.query.internal.sql.Bound;
import io.zeph.query.internal.sql.RowQuery;
import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.Lineages;
import io.zeph.server.internal.explain.OwnerChoices;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.planner.Planning;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.Schema;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Describes queries and owners' choices in the terms of the public API. */
final class Outlines {
  private Outlines() {}

  static QueryOutline of(CatalogEntry.Query query, Catalog catalog, ServiceContext service) {
    Lineages lineages = new Lineages(catalog, service.queries());
    Bound bound = lineages.bound(query);
    Map<String, OutputField> outputs =
        bound.outputs().stream().collect(Collectors.toMap(OutputField::name, output -> output));
    Disclosure disclosure = bound.base().disclosure();
    boolean merged = bound instanceof RowQuery rows && !rows.keepsGroups();
    List<String> fields =
        lineages
            .derivation(query)
            .map(derivation -> derivation.shape().fields())
            .orElse(bound.base().projection().fields());
    return new QueryOutline(
        query.name(),
        query.state().name().toLowerCase(Locale.ROOT),
        bound.schema().name(),
        bound.sql(),
        ServerOutbox.resultTopic(service.topics(), query.name(), bound),
        (merged ? Disclosure.Scope.POPULATION : disclosure.scope()).name().toLowerCase(Locale.ROOT),
        List.copyOf(bound.base().outputMap().sources()),
        Duration.ofMillis(bound.windows().step().size().meanMillis()),
        Instant.ofEpochMilli(query.fromMillis()),
        Budget.epsilon(catalog.sourceOf(query).isPresent() ? 0 : disclosure.epsilonMicros()),
        fields.stream().map(name -> field(name, outputs.get(name))).toList(),
        bound.windows().step().size().toString());
  }

  static QueryOutline.Launch launch(CatalogEntry.Query query, Optional<CatalogEntry.Ended> end) {
    return new QueryOutline.Launch(
        query.launch(), end.map(each -> Instant.ofEpochMilli(each.atMillis())).orElse(null));
  }

  static List<QueryOutline.Population> populations(Planning planning) {
    return planning.groups().stream()
        .map(
            group ->
                new QueryOutline.Population(group.labels(), group.countedOwners(), group.floor()))
        .toList();
  }

  static List<AttributeChoices> choices(Schema schema, OwnerChoices choices) {
    return schema.attributes().stream()
        .map(Attribute::name)
        .map(
            name ->
                new AttributeChoices(
                    name,
                    choices.of(name).stream().map(Outlines::choice).toList(),
                    choices.holdersOf(name)))
        .toList();
  }

  private static AttributeChoices.Choice choice(OwnerChoices.Count count) {
    Choice choice = count.terms().choice();
    return new AttributeChoices.Choice(
        choice.option(),
        choice.kind().spelling(),
        choice.protocol().spelling(),
        choice.clients(),
        Duration.ofMillis(choice.window().meanMillis()),
        count.terms().recipient() != null,
        count.streams(),
        count.free(),
        choice.window().toString());
  }

  private static QueryOutline.Field field(String name, @Nullable OutputField output) {
    if (output instanceof OutputField.Label label) {
      return new QueryOutline.Field(name, "label", label.attribute(), List.of());
    }
    if (output instanceof OutputField.Pseudonym) {
      return new QueryOutline.Field(name, "label", null, List.of());
    }
    if (output instanceof Computed computed) {
      return computed
          .bucketsLike()
          .map(like -> field(name, like))
          .orElseGet(
              () ->
                  new QueryOutline.Field(
                      name, computed.isDescriptive() ? "detail" : "value", null, List.of()));
    }
    if (output instanceof Statistic statistic && statistic.perBucket()) {
      Series series = statistic.series().get(0);
      Attribute by = Objects.requireNonNull(series.column().by());
      List<Integer> borders = series.cuts();
      List<String> buckets =
          IntStream.range(0, series.size())
              .mapToObj(i -> bucket(by, borders.get(i), borders.get(i + 1)))
              .toList();
      return new QueryOutline.Field(name, "buckets", by.name(), buckets);
    }
    return new QueryOutline.Field(name, output == null ? "fixed" : "value", null, List.of());
  }

  private static String bucket(Attribute attribute, int from, int until) {
    return switch (attribute.type()) {
      case ENUM -> attribute.symbols().get(from);
      case BOOLEAN -> Boolean.toString(from == 1);
      case INTEGER, DECIMAL -> edge(attribute, from) + " to " + edge(attribute, until);
    };
  }

  private static String edge(Attribute attribute, int index) {
    return attribute.decode(attribute.edges().get(index)).stripTrailingZeros().toPlainString();
  }
}
