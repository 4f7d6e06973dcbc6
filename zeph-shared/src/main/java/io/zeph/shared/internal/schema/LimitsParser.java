package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.text.Suggestions;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the transformations that an option demands, and refuses those that no query could meet. */
record LimitsParser(
    List<Attribute> attributes,
    List<Predicate> predicates,
    List<Column> columns,
    BucketParser bucketParser) {
  /** Leaves room below 2^63 for the tail of a perturbation. */
  private static final long MAX_DISTORTION = 1_000_000_000_000_000L;

  /** An option with limits is only for the attributes that they name; any other is for all. */
  Map<String, Limits> parse(YamlValue option, OptionKind kind) {
    Optional<YamlValue> declared = option.find("limits");
    if (declared.isEmpty()) {
      return attributes.stream().collect(Collectors.toMap(Attribute::name, each -> Limits.NONE));
    }
    if (declared.get().entries().isEmpty()) {
      throw declared.get().keyError("limits must name at least one attribute");
    }
    Map<String, Limits> limits = new HashMap<>();
    declared
        .get()
        .entries()
        .forEach((name, value) -> limits.put(name, limits(value, attribute(name, value), kind)));
    return limits;
  }

  private Attribute attribute(String name, YamlValue at) {
    List<String> names = attributes.stream().map(Attribute::name).toList();
    if (!names.contains(name)) {
      throw at.keyError(Suggestions.unknown("attribute", name, names));
    }
    return attributes.get(names.indexOf(name));
  }

  private Limits limits(YamlValue value, Attribute attribute, OptionKind kind) {
    if (value.isNull()) {
      throw value.keyError("list the limits of " + attribute.name() + ", or write {} for none");
    }
    value.allowKeys("onlyWhere", "buckets", "shift", "perturb");
    if (!attribute.isNumber()) {
      Keys.forbid(value, "only a number has it", "buckets", "shift", "perturb");
    }
    if (kind != OptionKind.STREAM_AGGREGATE) {
      Keys.forbid(value, "it needs the option stream-aggregate", "shift", "perturb");
    }
    if (value.find("buckets").isPresent()) {
      Keys.forbid(value, "it changes a sum, and buckets allow no sum", "shift", "perturb");
    }
    return new Limits(
        value.find("onlyWhere").map(name -> onlyWhere(name, attribute)).orElse(null),
        value.find("buckets").map(buckets -> merged(buckets, attribute)).orElse(List.of()),
        value
            .find("shift")
            .map(size -> size.units(attribute.scale(), 1, MAX_DISTORTION))
            .orElse(0L),
        value
            .find("perturb")
            .map(size -> size.units(attribute.scale(), 1, MAX_DISTORTION))
            .orElse(0L));
  }

  private String onlyWhere(YamlValue name, Attribute attribute) {
    Predicate predicate = name.oneOf("predicate", predicates, Predicate::name);
    if (columns.stream()
        .noneMatch(
            column ->
                predicate.equals(column.filter()) && column.sources().contains(attribute.name()))) {
      throw name.error(
          "%s has no statistics under %s; add `where: [%2$s]` to it"
              .formatted(attribute.name(), predicate.name()));
    }
    return predicate.name();
  }

  private List<Long> merged(YamlValue buckets, Attribute attribute) {
    if (columns.stream().noneMatch(column -> attribute.equals(column.by()))) {
      throw buckets.error(
          attribute.name() + " has no buckets to merge; add hist to its aggregations");
    }
    List<Long> edges =
        bucketParser.edges(buckets, attribute.scale(), attribute.min(), attribute.max());
    Set<Long> own = Set.copyOf(attribute.edges());
    for (long edge : edges.subList(1, edges.size() - 1)) {
      if (!own.contains(edge)) {
        throw buckets.error(
            "%s is not an edge of the buckets of %s, and only whole buckets can be merged"
                .formatted(attribute.decode(edge).toPlainString(), attribute.name()));
      }
    }
    return edges;
  }
}
