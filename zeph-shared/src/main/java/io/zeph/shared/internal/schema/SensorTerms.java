package io.zeph.shared.internal.schema;

import java.math.BigInteger;
import java.time.Duration;
import java.util.List;

/**
 * What the sensors of a schema with proved functions sign. Batches start at multiples of their
 * length since 1970, and a window must be made of whole ones.
 *
 * @param attributes all that some function reads, in the schema's order
 */
public record SensorTerms(List<Attribute> attributes, int batchTicks) {
  /** For a schema without functions. */
  public static final SensorTerms NONE = new SensorTerms(List.of(), 1);

  // These keep the batches of one window within one message.
  public static final int MAX_ATTRIBUTES = 16;
  public static final int MAX_BATCH_TICKS = 1024;
  public static final int MAX_BATCHES = 800;
  public static final int MAX_COMMITMENTS = 2400;
  public static final int MAX_READINGS = 32_000;

  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long LARGEST_CLOCK_CHANGE = Duration.ofHours(2).toMillis();

  public SensorTerms {
    attributes = List.copyOf(attributes);
  }

  /** The most batches in a window of some size, in whichever time zone. */
  public long batchesIn(TimeLength window, long tickMillis) {
    long longest = window.mostMillis() + (window.leastMillis() >= DAY ? LARGEST_CLOCK_CHANGE : 0);
    return longest / (batchTicks * tickMillis);
  }

  /** The longest batch, of at most a day, of which all these windows are made. */
  static int longestBatch(List<TimeLength> windows, long tickMillis) {
    BigInteger common = BigInteger.valueOf(DAY % tickMillis == 0 ? DAY : 0);
    for (TimeLength window : windows) {
      common = common.gcd(BigInteger.valueOf(window.stepMillis()));
    }
    long ticks = common.longValueExact() / tickMillis;
    int batch = (int) Math.min(ticks, MAX_BATCH_TICKS);
    while (ticks % batch != 0) {
      batch--;
    }
    return batch;
  }
}
