package io.zeph.shared.internal.schema;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What a schema's unstated keys mean when it is registered. They are written into the stored text,
 * which every party then reads alike. A release that does not know a key refuses the text.
 *
 * @param bucketPerValue whether buckets of the narrowest width hold one value each, the last too
 * @param boundsEvents whether a noisy option needs a stated {@code maxEventsPerTick}
 */
public record SchemaDefaults(
    boolean idlePresent, boolean integrity, boolean bucketPerValue, boolean boundsEvents) {
  /** For a schema's first version. */
  public static final SchemaDefaults SAFE = new SchemaDefaults(true, true, true, true);

  /** What a stored text means where it is silent, as all that 0.1.0 stored may be. */
  public static final SchemaDefaults STORED = new SchemaDefaults(false, false, false, false);

  /** For the same text again, or a later version: whatever it leaves out stays as it was. */
  public static SchemaDefaults after(Schema known) {
    // A new controller reads a schema with unstated keys as STORED, so its later versions must too.
    boolean bucketPerValue =
        YamlValue.parse(known.name(), known.yaml())
            .find(SchemaParser.BUCKET_PER_VALUE)
            .map(YamlValue::bool)
            .orElseGet(() -> !matterTo(known));
    return new SchemaDefaults(
        known.idlePresent(), known.integrity(), bucketPerValue, !offersNoise(known));
  }

  /** Whether a text would mean something else as a new schema than as a stored one. */
  public static boolean matterTo(Schema written) {
    YamlValue root = YamlValue.parse(written.name(), written.yaml());
    return !SAFE.missingFrom(written, root).isEmpty() || lacksEventBound(written, root);
  }

  /**
   * The schema to store for a text as its author wrote it.
   *
   * @param source what messages call the text
   */
  public Schema apply(String source, Schema written) {
    YamlValue root = YamlValue.parse(source, written.yaml());
    if (boundsEvents && lacksEventBound(written, root)) {
      throw root.get("streamPolicyOptions")
          .keyError(
              "dp-aggregate needs maxEventsPerTick at the top of the schema. Noise grows with it,"
                  + " so state the most readings that a device really has in one tick");
    }
    Map<String, String> missing = missingFrom(written, root);
    if (missing.isEmpty()) {
      return written;
    }
    try {
      return SchemaParser.parse(source, root.withEntries(written.yaml(), missing));
    } catch (InvalidInputException e) {
      throw root.error(
          "state "
              + String.join(" and ", missing.keySet())
              + ", since the defaults cannot be written into this text");
    }
  }

  /** Whether registering a text would store what a known version has. */
  public static boolean isSame(Schema written, Schema known) {
    YamlValue root = YamlValue.parse(written.name(), written.yaml());
    return root.withEntries(written.yaml(), after(known).missingFrom(written, root))
        .equals(known.yaml());
  }

  private Map<String, String> missingFrom(Schema written, YamlValue root) {
    Map<String, String> missing = new LinkedHashMap<>();
    if (idlePresent && root.find("idle").isEmpty()) {
      missing.put("idle", "present");
    }
    if (integrity && root.find("integrity").isEmpty()) {
      missing.put("integrity", "true");
    }
    if (bucketPerValue
        && root.find(SchemaParser.BUCKET_PER_VALUE).isEmpty()
        && lastTwoValuesShareABucket(written, root)) {
      missing.put(SchemaParser.BUCKET_PER_VALUE, "true");
    }
    return missing;
  }

  /** The key is written only where it matters, so that 0.1.0 can still read all other schemas. */
  private static boolean lastTwoValuesShareABucket(Schema written, YamlValue root) {
    List<YamlValue> declared = root.items("streamAttributes");
    return IntStream.range(0, declared.size())
        .filter(
            i -> declared.get(i).find("buckets").flatMap(each -> each.find("width")).isPresent())
        .mapToObj(written.attributes()::get)
        .anyMatch(each -> each.bucketCount() == each.max() - each.min());
  }

  private static boolean lacksEventBound(Schema written, YamlValue root) {
    return offersNoise(written) && root.find("maxEventsPerTick").isEmpty();
  }

  private static boolean offersNoise(Schema schema) {
    return schema.options().stream().anyMatch(option -> option.kind() == OptionKind.DP_AGGREGATE);
  }
}
