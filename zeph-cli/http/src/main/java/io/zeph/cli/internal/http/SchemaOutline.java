package io.zeph.cli.internal.http;

import io.zeph.shared.internal.schema.Attribute;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.FunctionOffer;
import io.zeph.shared.internal.schema.Limits;
import io.zeph.shared.internal.schema.PolicyOption;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.yaml.YamlValue;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A schema as the pages show it: with its descriptions, and with amounts in their own units. */
public record SchemaOutline(
    String name,
    String description,
    Duration tick,
    Duration skipBorders,
    List<Fact> metadata,
    List<Field> attributes,
    List<Option> options) {

  /** A metadata attribute. */
  public record Fact(
      String name, String description, String type, List<String> symbols, boolean optional) {}

  /** A stream attribute. Only a number has bounds. */
  public record Field(
      String name,
      String description,
      String type,
      @Nullable BigDecimal min,
      @Nullable BigDecimal max,
      List<String> symbols,
      boolean histogram) {}

  /**
   * A choice for owners.
   *
   * @param budgetPeriod null if the budget is for life
   * @param attributes those that may take the option, and how each is then transformed
   * @param function null unless the kind is {@code proved}
   */
  public record Option(
      String name,
      String description,
      String kind,
      String protocol,
      List<Integer> clients,
      List<String> windows,
      @Nullable BigDecimal budget,
      @Nullable String budgetPeriod,
      List<Transformation> attributes,
      @Nullable FunctionOutline function) {}

  public record Transformation(
      String attribute,
      @Nullable String onlyWhere,
      List<BigDecimal> edges,
      BigDecimal shift,
      BigDecimal perturb) {}

  public static SchemaOutline of(String yaml) {
    Schema schema = SchemaParser.parse("schema", yaml);
    YamlValue root = YamlValue.parse("schema", yaml);
    Map<String, String> aboutFacts = descriptions(root, "metadataAttributes");
    Map<String, String> aboutOptions = descriptions(root, "streamPolicyOptions");
    Map<String, String> aboutFunctions = descriptions(root, "functions");
    return new SchemaOutline(
        schema.name(),
        description(root),
        Duration.ofMillis(schema.tickMillis()),
        Duration.ofMillis(schema.skipTicks() * schema.tickMillis()),
        schema.metadata().stream()
            .map(
                each ->
                    new Fact(
                        each.name(),
                        aboutFacts.getOrDefault(each.name(), ""),
                        lower(each.type()),
                        each.symbols(),
                        each.optional()))
            .toList(),
        schema.attributes().stream().map(each -> field(each, schema)).toList(),
        schema.options().stream()
            .map(
                each ->
                    option(
                        each, aboutOptions.getOrDefault(each.name(), ""), schema, aboutFunctions))
            .toList());
  }

  private static Field field(Attribute attribute, Schema schema) {
    return new Field(
        attribute.name(),
        attribute.description(),
        lower(attribute.type()),
        attribute.isNumber() ? attribute.decode(attribute.min()) : null,
        attribute.isNumber() ? attribute.decode(attribute.max()) : null,
        attribute.symbols(),
        schema.columns().stream()
            .anyMatch(
                column ->
                    attribute.equals(column.by())
                        && column.operands().isEmpty()
                        && column.filter() == null));
  }

  private static Option option(
      PolicyOption option, String description, Schema schema, Map<String, String> aboutFunctions) {
    FunctionOffer offer = option.offer();
    Budget budget = option.budget();
    return new Option(
        option.name(),
        description,
        option.kind().spelling(),
        lower(option.protocol()),
        option.clients(),
        option.windows().stream().map(TimeLength::toString).toList(),
        budget == null ? null : Budget.epsilon(budget.epsilonMicros()),
        budget == null || !budget.renews() ? null : budget.period().toString(),
        option.limits().entrySet().stream()
            .map(
                each ->
                    transformation(schema.attribute(each.getKey()).orElseThrow(), each.getValue()))
            .toList(),
        offer == null
            ? null
            : FunctionOutline.of(
                schema,
                offer,
                option.windows(),
                aboutFunctions.getOrDefault(offer.function().name(), "")));
  }

  private static Transformation transformation(Attribute attribute, Limits limits) {
    return new Transformation(
        attribute.name(),
        limits.onlyWhere(),
        limits.edges().stream().map(attribute::decode).toList(),
        attribute.decode(limits.shift()),
        attribute.decode(limits.perturb()));
  }

  private static Map<String, String> descriptions(YamlValue root, String list) {
    return root.items(list).stream()
        .collect(Collectors.toMap(item -> item.get("name").text(), SchemaOutline::description));
  }

  private static String description(YamlValue declaration) {
    return declaration
        .find("description")
        .filter(text -> !text.isNull() && !text.isList() && !text.isMap())
        .map(YamlValue::text)
        .orElse("");
  }

  private static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
