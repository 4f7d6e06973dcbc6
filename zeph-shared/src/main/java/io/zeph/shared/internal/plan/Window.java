package io.zeph.shared.internal.plan;

import java.nio.ByteBuffer;

/** The time from {@code start} up to, but not including, {@code end}, in epoch milliseconds. */
public record Window(long start, long end) {
  public long length() {
    return end - start;
  }

  /** Says which window is meant, even if newer time-zone data have moved its borders. */
  public long middle() {
    return start + length() / 2;
  }

  public boolean overlaps(Window other) {
    return start < other.end && other.start < end;
  }

  /** Both borders, big-endian. */
  public byte[] toArray() {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(start).putLong(end).array();
  }

  public boolean isOnTicks(long tickMillis) {
    return start % tickMillis == 0 && end % tickMillis == 0;
  }
}
