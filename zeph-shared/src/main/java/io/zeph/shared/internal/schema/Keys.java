package io.zeph.shared.internal.schema;

import io.zeph.shared.internal.text.Durations;
import io.zeph.shared.internal.yaml.YamlValue;
import java.util.Optional;

/** Checks of YAML keys and values that several of the schema's parsers use. */
final class Keys {
  private Keys() {}

  /** Refuses keys that would have no effect here, so that nobody relies on them. */
  static void forbid(YamlValue map, String reason, String... keys) {
    for (String key : keys) {
      Optional<YamlValue> found = map.find(key);
      if (found.isPresent()) {
        throw found.get().keyError("the key " + key + " does not belong here: " + reason);
      }
    }
  }

  static long positiveDuration(YamlValue value) {
    long millis = value.duration();
    if (millis <= 0 || millis > Schema.MAX_DURATION_MILLIS) {
      throw value.error(
          "a duration must be from 1ms to " + Durations.format(Schema.MAX_DURATION_MILLIS));
    }
    return millis;
  }

  /** A duration in milliseconds that is a whole number of ticks. */
  static long wholeTicks(YamlValue value, long tickMillis) {
    long millis = positiveDuration(value);
    if (millis % tickMillis != 0) {
      throw value.error(
          Durations.format(millis)
              + " is not a multiple of the tick, "
              + Durations.format(tickMillis));
    }
    return millis;
  }
}
