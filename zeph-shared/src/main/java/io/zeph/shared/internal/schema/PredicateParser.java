package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.yaml.YamlValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads named predicates into ranges of encoded values. */
final class PredicateParser {
  private static final String[] COMPARISONS = {"atLeast", "above", "atMost", "below"};

  private PredicateParser() {}

  static List<Predicate> parse(List<YamlValue> items, List<Attribute> attributes, Namespace names) {
    Map<String, Predicate> byDefinition = new LinkedHashMap<>();
    for (YamlValue item : items) {
      item.allowKeys(
          "name", "attribute", "in", "atLeast", "above", "atMost", "below", "description");
      String name = names.declare(item.get("name"));
      Attribute attribute = item.get("attribute").oneOf("attribute", attributes, Attribute::name);
      Predicate predicate = new Predicate(name, attribute, ranges(item, attribute));
      // Keys follow from a column's definition, not from names, so twins would share their pads.
      Predicate twin = byDefinition.put(predicate.definition(), predicate);
      if (twin != null) {
        throw item.error(name + " is the same test as " + twin.name());
      }
    }
    return List.copyOf(byDefinition.values());
  }

  private static List<Predicate.Range> ranges(YamlValue item, Attribute attribute) {
    List<Predicate.Range> ranges;
    if (item.find("in").isPresent() || !attribute.isNumber()) {
      Keys.forbid(item, "list values with `in`, or compare a number, but not both", COMPARISONS);
      ranges = listed(item.get("in"), attribute);
    } else {
      ranges = compared(item, attribute);
    }
    if (ranges.isEmpty()) {
      throw item.error("no value of " + attribute.name() + " passes this predicate");
    }
    return ranges;
  }

  private static List<Predicate.Range> listed(YamlValue list, Attribute attribute) {
    List<Predicate.Range> ranges = new ArrayList<>();
    for (long value : list.items().stream().map(item -> value(item, attribute)).sorted().toList()) {
      boolean joins = !ranges.isEmpty() && value <= ranges.get(ranges.size() - 1).high() + 1;
      long low = joins ? ranges.remove(ranges.size() - 1).low() : value;
      ranges.add(new Predicate.Range(low, value));
    }
    return ranges;
  }

  private static List<Predicate.Range> compared(YamlValue item, Attribute attribute) {
    if (Stream.of(COMPARISONS).allMatch(key -> item.find(key).isEmpty())) {
      throw item.error("a predicate needs one of the keys in, " + String.join(", ", COMPARISONS));
    }
    Function<String, Optional<Long>> bound = key -> item.find(key).map(at -> value(at, attribute));
    long low =
        Math.max(
            bound.apply("atLeast").orElse(attribute.min()),
            bound.apply("above").map(value -> value + 1).orElse(attribute.min()));
    long high =
        Math.min(
            bound.apply("atMost").orElse(attribute.max()),
            bound.apply("below").map(value -> value - 1).orElse(attribute.max()));
    return low <= high ? List.of(new Predicate.Range(low, high)) : List.of();
  }

  private static long value(YamlValue value, Attribute attribute) {
    return switch (attribute.type()) {
      case INTEGER, DECIMAL -> value.units(attribute.scale(), attribute.min(), attribute.max());
      case BOOLEAN -> value.bool() ? 1 : 0;
      case ENUM -> attribute.symbols().indexOf(value.oneOf("symbol", attribute.symbols()));
    };
  }
}
