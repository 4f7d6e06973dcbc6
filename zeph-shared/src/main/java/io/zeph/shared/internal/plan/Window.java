package io.zeph.shared.internal.plan;

/** The time from {@code start} up to, but not including, {@code end}, in epoch milliseconds. */
public record Window(long start, long end) {
  public long length() {
    return end - start;
  }

  public boolean overlaps(Window other) {
    return start < other.end && other.start < end;
  }

  public boolean isOnTicks(long tickMillis) {
    return start % tickMillis == 0 && end % tickMillis == 0;
  }
}
