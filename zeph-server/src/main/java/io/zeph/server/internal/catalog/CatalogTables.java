package io.zeph.server.internal.catalog;

import io.zeph.query.internal.sql.Bound;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.MetadataAttribute;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Durations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The tables that SHOW and DESCRIBE print. */
public final class CatalogTables {
  public static final List<String> STREAMS = List.of("name", "version", "tick", "streams");
  public static final List<String> QUERIES =
      List.of(
          "name", "state", "schema", "from", "until", "topic", "sql", "launch", "epsilon",
          "source");
  public static final List<String> SCHEMA = List.of("name", "kind", "type", "detail");

  private CatalogTables() {}

  public static List<List<String>> streams(Catalog catalog) {
    return catalog.schemas().stream()
        .map(
            schema ->
                List.of(
                    schema.name(),
                    String.valueOf(catalog.schema(schema.name()).orElseThrow().version()),
                    Durations.format(schema.tickMillis()),
                    String.valueOf(catalog.streamsOf(schema.name()).size())))
        .toList();
  }

  public static List<List<String>> queries(Catalog catalog, ServiceContext service) {
    Lineages lineages = new Lineages(catalog, service.queries());
    List<List<String>> rows = new ArrayList<>();
    for (CatalogEntry.Query query : catalog.launches()) {
      Bound bound = lineages.bound(query);
      Optional<CatalogEntry.Query> source = catalog.sourceOf(query);
      rows.add(
          List.of(
              query.name(),
              lower(query.state()),
              bound.schema().name(),
              Instant.ofEpochMilli(query.fromMillis()).toString(),
              query.untilMillis() == Long.MAX_VALUE
                  ? ""
                  : Instant.ofEpochMilli(query.untilMillis()).toString(),
              ServerOutbox.resultTopic(service.topics(), query.name(), bound),
              query.source().sql(),
              String.valueOf(query.launch()),
              Budget.epsilon(source.isEmpty() ? bound.base().disclosure().epsilonMicros() : 0)
                  .toPlainString(),
              source.map(CatalogEntry.Query::name).orElse("")));
    }
    return rows;
  }

  public static List<List<String>> schema(Schema schema) {
    List<List<String>> rows = new ArrayList<>();
    for (MetadataAttribute each : schema.metadata()) {
      String type = lower(each.type()) + (each.optional() ? ", optional" : "");
      rows.add(List.of(each.name(), "metadata", type, String.join(", ", each.symbols())));
    }
    for (Attribute each : schema.attributes()) {
      String type = lower(each.type()) + (each.optional() ? ", optional" : "");
      rows.add(List.of(each.name(), "attribute", type, detail(each)));
    }
    schema
        .functions()
        .forEach(
            each ->
                rows.add(
                    List.of(
                        each.name(),
                        "function",
                        "",
                        "of %s, hash %s"
                            .formatted(String.join(", ", each.attributes()), each.hash().hex()))));
    schema
        .predicates()
        .forEach(
            each ->
                rows.add(List.of(each.name(), "predicate", "", "on " + each.attribute().name())));
    schema
        .options()
        .forEach(
            each -> rows.add(List.of(each.name(), "option", each.kind().spelling(), detail(each))));
    return rows;
  }

  private static String detail(Attribute attribute) {
    if (!attribute.isNumber()) {
      return String.join(", ", attribute.symbols());
    }
    String range =
        attribute.decode(attribute.min()).toPlainString()
            + " to "
            + attribute.decode(attribute.max()).toPlainString();
    return attribute.bucketCount() == 0
        ? range
        : range + ", " + attribute.bucketCount() + " buckets";
  }

  private static String detail(PolicyOption option) {
    List<String> parts = new ArrayList<>();
    if (!option.clients().isEmpty()) {
      parts.add("clients " + option.clients());
    }
    if (!option.windows().isEmpty()) {
      parts.add("window " + option.windows());
    }
    FunctionOffer offer = option.offer();
    if (offer != null) {
      parts.add("function " + offer.function().name() + " in " + offer.zone());
      parts.add(
          offer.leastTicks() > 0
              ? "any parameters that leave " + offer.leastTicks() + " readings alike"
              : "only its own parameters");
    }
    Budget budget = option.budget();
    if (budget != null) {
      String period = !budget.renews() ? "for life" : "per " + budget.period();
      parts.add("epsilon " + Budget.epsilon(budget.epsilonMicros()).toPlainString() + " " + period);
    }
    return String.join(", ", parts);
  }

  private static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
