package io.zeph.controller;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a device sends besides its encrypted sums. Both options show the server how many readings
 * there are, which keeps the stream out of noisy queries that charge its budget.
 *
 * @param rawAttributes the attributes whose single readings it sends, sealed; null for those that
 *     the policy makes public when the device gets its credentials
 * @param perEvent whether it sends a record for each reading, not one for each tick
 */
public record DeviceOptions(@Nullable List<String> rawAttributes, boolean perEvent) {
  /** One record for each tick, and single readings of public attributes only. */
  public static final DeviceOptions DEFAULT = new DeviceOptions(null, false);

  /** Copies the list. */
  public DeviceOptions {
    rawAttributes = rawAttributes == null ? null : List.copyOf(rawAttributes);
  }

  /** These options, with single readings of exactly some attributes. */
  public DeviceOptions withRawAttributes(List<String> attributes) {
    return new DeviceOptions(attributes, perEvent);
  }

  /** These options, with a record for each reading. */
  public DeviceOptions withPerEvent() {
    return new DeviceOptions(rawAttributes, true);
  }
}
