package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.yaml.YamlValue;
import java.util.List;
import java.util.stream.LongStream;

/** Reads what an attribute's values are. {@link ColumnParser} reads what is computed from them. */
final class AttributeParser {
  /** No encoded bound or edge is larger, so that the difference of any two fits a long. */
  static final long MAX_MAGNITUDE = 1_000_000_000_000_000_000L;

  private static final int MAX_SCALE = 18;

  private AttributeParser() {}

  static MetadataAttribute metadata(YamlValue item, Namespace names) {
    item.allowKeys("name", "type", "optional", "symbols", "description");
    String name = names.declare(item.get("name"));
    DeclaredType<MetadataAttribute.Type> declared =
        DeclaredType.of(item, MetadataAttribute.Type.class);
    List<String> symbols = Namespace.symbols(item, declared.type() == MetadataAttribute.Type.ENUM);
    return new MetadataAttribute(name, declared.type(), declared.optional(), symbols);
  }

  static Attribute stream(YamlValue item, Namespace names, BucketParser buckets) {
    item.allowKeys(
        "name",
        "type",
        "scale",
        "min",
        "max",
        "outOfRange",
        "optional",
        "symbols",
        "aggregations",
        "buckets",
        "by",
        "where",
        "pairedWith",
        "description");
    String name = names.declare(item.get("name"));
    DeclaredType<Attribute.Type> declared = DeclaredType.of(item, Attribute.Type.class);
    Attribute.Type type = declared.type();
    List<String> symbols = Namespace.symbols(item, type == Attribute.Type.ENUM);
    String description =
        item.find("description").filter(text -> !text.isNull()).map(YamlValue::text).orElse("");
    int scale = scale(item, type);
    if (type == Attribute.Type.BOOLEAN || type == Attribute.Type.ENUM) {
      Keys.forbid(item, "only a number has it", "min", "max", "outOfRange", "buckets");
      int values = type == Attribute.Type.ENUM ? symbols.size() : 2;
      List<Long> edges = LongStream.rangeClosed(0, values).boxed().toList();
      return new Attribute(
          name, type, 0, 0, values - 1, false, declared.optional(), symbols, edges, description);
    }
    if (item.find("min").isEmpty() || item.find("max").isEmpty()) {
      throw item.error(
          name + " needs min and max: they bound its sums and the noise that hides it");
    }
    long min = item.get("min").units(scale, -MAX_MAGNITUDE, MAX_MAGNITUDE);
    long max = item.get("max").units(scale, -MAX_MAGNITUDE, MAX_MAGNITUDE);
    if (max < min) {
      throw item.get("max").error("max must not be less than min");
    }
    boolean clamp =
        item.find("outOfRange")
            .map(value -> value.oneOf("outOfRange", List.of("reject", "clamp")).equals("clamp"))
            .orElse(false);
    List<Long> edges =
        item.find("buckets").map(value -> buckets.edges(value, scale, min, max)).orElse(List.of());
    return new Attribute(
        name, type, scale, min, max, clamp, declared.optional(), symbols, edges, description);
  }

  private static int scale(YamlValue item, Attribute.Type type) {
    if (type == Attribute.Type.DECIMAL) {
      return item.get("scale").integer(0, MAX_SCALE);
    }
    Keys.forbid(item, "only a decimal has it", "scale");
    return 0;
  }
}
