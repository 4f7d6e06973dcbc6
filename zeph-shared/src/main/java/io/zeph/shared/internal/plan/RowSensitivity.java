package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.wire.WireName;

/**
 * What sizes the noise of some adjacent totals: how far one reading can change them, times the
 * number of parts over which epsilon is split.
 *
 * @param perEvent an unsigned big-endian integer
 */
@WireName("Reach")
public record RowSensitivity(int rows, Bytes perEvent) {
  private static final int MAX_BYTES = 32;

  public RowSensitivity {
    if (rows < 1 || perEvent.length() > MAX_BYTES) {
      throw new IllegalArgumentException(
          "a sensitivity covers some rows, and has at most 256 bits");
    }
  }
}
