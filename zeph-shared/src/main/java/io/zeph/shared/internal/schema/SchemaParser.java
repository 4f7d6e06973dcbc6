package io.zeph.shared.internal.schema;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.yaml.YamlValue;
import java.time.Duration;
import java.util.List;

/** Reads a schema from YAML. */
public final class SchemaParser {
  static final String BUCKET_PER_VALUE = "bucketPerValue";

  private static final int DEFAULT_MAX_EVENTS_PER_TICK = 10_000;
  private static final long DEFAULT_SKIP_MILLIS = Duration.ofDays(1).toMillis();
  private static final int MAX_ATTRIBUTES = 2_000;
  private static final int MAX_OTHER_DECLARATIONS = 256;
  private static final int MAX_FUNCTIONS = 16;

  private SchemaParser() {}

  /**
   * Reads and checks a schema, and derives its columns. Unstated keys have the meaning of a stored
   * text; registration applies {@link SchemaDefaults} first.
   *
   * @param source what messages call the text, such as its file's name
   * @throws InvalidInputException with the line and the cause of the first fault
   */
  public static Schema parse(String source, String yaml) {
    YamlValue root =
        YamlValue.parse(source, yaml)
            .allowKeys(
                "name",
                "description",
                "tick",
                "skipBorders",
                "maxEventsPerTick",
                "idle",
                "integrity",
                BUCKET_PER_VALUE,
                "metadataAttributes",
                "streamAttributes",
                "predicates",
                "functions",
                FunctionParser.SENSOR_BATCH,
                "streamPolicyOptions");
    String name = Namespace.read(root.get("name"));
    long tickMillis = Keys.positiveDuration(root.get("tick"));
    int maxEvents =
        root.find("maxEventsPerTick")
            .map(value -> value.integer(1, Integer.MAX_VALUE))
            .orElse(DEFAULT_MAX_EVENTS_PER_TICK);
    boolean idlePresent =
        root.find("idle")
            .map(value -> value.oneOf("idle", List.of("absent", "present")).equals("present"))
            .orElse(false);

    Namespace names = new Namespace();
    List<MetadataAttribute> metadata =
        declarations(root, "metadataAttributes", MAX_OTHER_DECLARATIONS).stream()
            .map(item -> AttributeParser.metadata(item, names))
            .toList();
    List<YamlValue> declared = declarations(root, "streamAttributes", MAX_ATTRIBUTES);
    if (declared.isEmpty()) {
      throw root.get("streamAttributes").keyError("a schema needs at least one stream attribute");
    }
    BucketParser buckets =
        new BucketParser(root.find(BUCKET_PER_VALUE).map(YamlValue::bool).orElse(false));
    List<Attribute> attributes =
        declared.stream().map(item -> AttributeParser.stream(item, names, buckets)).toList();
    List<Predicate> predicates =
        PredicateParser.parse(
            declarations(root, "predicates", MAX_OTHER_DECLARATIONS), attributes, names);
    List<Column> columns = new ColumnParser(attributes, predicates, maxEvents).parse(declared);
    List<ProvedFunction> functions =
        declarations(root, "functions", MAX_FUNCTIONS).stream()
            .map(item -> FunctionParser.function(item, attributes, tickMillis, names))
            .toList();
    List<PolicyOption> options =
        options(
            root,
            tickMillis,
            functions,
            new LimitsParser(attributes, predicates, columns, buckets));
    return new Schema(
        name,
        tickMillis,
        skipTicks(root, tickMillis),
        maxEvents,
        idlePresent,
        root.find("integrity").map(YamlValue::bool).orElse(false),
        metadata,
        attributes,
        predicates,
        columns,
        options,
        functions,
        FunctionParser.sensor(root, attributes, functions, options, maxEvents),
        yaml);
  }

  private static List<PolicyOption> options(
      YamlValue root, long tickMillis, List<ProvedFunction> functions, LimitsParser limits) {
    Namespace names = new Namespace();
    return declarations(root, "streamPolicyOptions", MAX_OTHER_DECLARATIONS).stream()
        .map(item -> OptionParser.parse(item, tickMillis, limits, functions, names))
        .toList();
  }

  /** The default is a day, rounded up to whole ticks. */
  private static long skipTicks(YamlValue root, long tickMillis) {
    long millis =
        root.find("skipBorders")
            .map(value -> Keys.wholeTicks(value, tickMillis))
            .orElse(DEFAULT_SKIP_MILLIS);
    return (millis + tickMillis - 1) / tickMillis;
  }

  private static List<YamlValue> declarations(YamlValue root, String key, int limit) {
    List<YamlValue> items = root.items(key);
    if (items.size() > limit) {
      throw items.get(limit).error("a schema has at most " + limit + " " + key);
    }
    return items;
  }
}
