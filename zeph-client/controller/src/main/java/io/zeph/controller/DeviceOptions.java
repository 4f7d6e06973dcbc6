package io.zeph.controller;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a device sends besides its encrypted sums. Single readings and a record for each both show
 * the server how many readings there are, which keeps the stream out of noisy queries that charge
 * its budget.
 *
 * @param rawAttributes the attributes whose single readings it sends, sealed; null for those that
 *     the policy makes public when the device gets its credentials
 * @param perEvent whether it sends a record for each reading, not one for each tick
 * @param legacySdk whether it runs the 0.1.0 SDK, which reads only credentials without proved
 *     counts
 */
public record DeviceOptions(
    @Nullable List<String> rawAttributes, boolean perEvent, boolean legacySdk) {
  /** One record for each tick, and single readings of public attributes only. */
  public static final DeviceOptions DEFAULT = new DeviceOptions(null, false);

  /** Copies the list. */
  public DeviceOptions {
    rawAttributes = rawAttributes == null ? null : List.copyOf(rawAttributes);
  }

  /** For a device on the current SDK. */
  public DeviceOptions(@Nullable List<String> rawAttributes, boolean perEvent) {
    this(rawAttributes, perEvent, false);
  }

  /** These options, with single readings of exactly some attributes. */
  public DeviceOptions withRawAttributes(List<String> attributes) {
    return new DeviceOptions(attributes, perEvent, legacySdk);
  }

  /** These options, with a record for each reading. */
  public DeviceOptions withPerEvent() {
    return new DeviceOptions(rawAttributes, true, legacySdk);
  }

  /**
   * These options, for a device that still runs the 0.1.0 SDK. It proves no counts, so its stream
   * releases no shifted sum, and small cells are suppressed as if it held no value.
   */
  public DeviceOptions withLegacySdk() {
    return new DeviceOptions(rawAttributes, perEvent, true);
  }
}
