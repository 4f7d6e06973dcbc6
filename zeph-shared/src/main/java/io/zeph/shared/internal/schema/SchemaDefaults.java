package io.zeph.shared.internal.schema;

import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.policy.OptionKind;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a schema's unstated keys mean when it is registered. They are written into the stored text,
 * which every party and every release then reads alike.
 *
 * @param boundsEvents whether a noisy option needs a stated {@code maxEventsPerTick}
 */
public record SchemaDefaults(boolean idlePresent, boolean integrity, boolean boundsEvents) {
  /** For a schema's first version. */
  public static final SchemaDefaults SAFE = new SchemaDefaults(true, true, true);

  /** What a stored text means where it is silent, as all that 0.1.0 stored may be. */
  public static final SchemaDefaults STORED = new SchemaDefaults(false, false, false);

  /** For the same text again, or a later version: whatever it leaves out stays as it was. */
  public static SchemaDefaults after(Schema known) {
    return new SchemaDefaults(known.idlePresent(), known.integrity(), !offersNoise(known));
  }

  /** Whether a text would mean something else as a new schema than as a stored one. */
  public static boolean matterTo(Schema written) {
    YamlValue root = YamlValue.parse(written.name(), written.yaml());
    return !SAFE.missingFrom(root).isEmpty() || lacksEventBound(written, root);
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
    Map<String, String> missing = missingFrom(root);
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
    return root.withEntries(written.yaml(), after(known).missingFrom(root)).equals(known.yaml());
  }

  private Map<String, String> missingFrom(YamlValue root) {
    Map<String, String> missing = new LinkedHashMap<>();
    if (idlePresent && root.find("idle").isEmpty()) {
      missing.put("idle", "present");
    }
    if (integrity && root.find("integrity").isEmpty()) {
      missing.put("integrity", "true");
    }
    return missing;
  }

  private static boolean lacksEventBound(Schema written, YamlValue root) {
    return offersNoise(written) && root.find("maxEventsPerTick").isEmpty();
  }

  private static boolean offersNoise(Schema schema) {
    return schema.options().stream().anyMatch(option -> option.kind() == OptionKind.DP_AGGREGATE);
  }
}
