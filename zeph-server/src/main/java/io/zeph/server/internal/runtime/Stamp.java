package io.zeph.server.internal.runtime;

import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.time.Duration;

/**
 * When a store was last known to be current, and how far its task had read.
 *
 * @param readUntil no earlier offset of the input is unread
 */
public record Stamp(long millis, long readUntil) {
  public static final Format<Stamp> FORMAT = Format.of(FormatId.STAMP, Stamp.class);

  /** A store has one. */
  public static byte[] key() {
    return Key.of("").behind(FormatId.STAMP.letter());
  }

  /**
   * Whether a copy of a compacted topic from some time may have missed a deletion by the time that
   * it has caught up. Half of a tombstone's life is left for catching up, and for clocks that
   * differ.
   */
  public static boolean isTooOld(long currentAt, long now, Duration tombstoneLife) {
    return Math.abs(now - currentAt) >= tombstoneLife.toMillis() / 2;
  }
}
