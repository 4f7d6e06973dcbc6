package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.Schema;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.stream.LongStream;

/**
 * Tumbling windows, aligned to the epoch in a zone's local time. A change of the clocks makes the
 * window around it shorter or longer, unless windows are no longer than the change.
 */
public record Windows(long sizeMillis, String zone) {
  public static final String UTC = "UTC";

  /** Keeps all arithmetic on borders far from overflow. */
  public static final long MAX_SIZE_MILLIS = Schema.MAX_DURATION_MILLIS;

  private static final long LARGEST_CLOCK_CHANGE = Duration.ofHours(2).toMillis();
  private static final long DAY = Duration.ofDays(1).toMillis();

  private static final long YEARS_TO_COME = Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();

  public Windows {
    if (sizeMillis <= 0 || sizeMillis > MAX_SIZE_MILLIS) {
      throw new IllegalArgumentException("a window's size must be between 1 ms and 3660 days");
    }
    try {
      zone = ZoneId.of(zone).getId();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("unknown time zone", e);
    }
  }

  /** The window that holds an instant. */
  public Window at(long millis) {
    ZoneRules rules = rules();
    return new Window(startOf(millis, rules), endOf(millis, rules));
  }

  /** The first window that starts at or after an instant. */
  public Window firstFrom(long millis) {
    Window window = at(millis);
    return window.start() == millis ? window : at(window.end());
  }

  public boolean contains(Window window) {
    return at(window.start()).equals(window);
  }

  /** Numbers windows for the masking graphs. */
  public long round(Window window) {
    return window.start() / sizeMillis;
  }

  /** No window is longer than this. */
  public long longestMillis() {
    boolean steady = rules().isFixedOffset() || Duration.ofMinutes(30).toMillis() % sizeMillis == 0;
    return steady ? sizeMillis : sizeMillis + LARGEST_CLOCK_CHANGE;
  }

  /** The length that counts against a policy: a local day is a day, even with 23 hours. */
  public long nominalLength(Window window) {
    return sizeMillis % DAY == 0 ? sizeMillis : window.length();
  }

  /**
   * Whether these are the windows that UTC has, judged by the zone's rules for the years to come.
   */
  public boolean isAlignedToEpoch() {
    return fitsTicks(sizeMillis, YEARS_TO_COME);
  }

  /**
   * Whether all borders fall on ticks, judged by the zone's offsets in the year from an instant.
   */
  public boolean fitsTicks(long tickMillis, long fromMillis) {
    ZoneRules rules = rules();
    return sizeMillis % tickMillis == 0
        && LongStream.rangeClosed(0, 366)
            .allMatch(day -> offset(fromMillis + day * DAY, rules) % tickMillis == 0);
  }

  private long startOf(long millis, ZoneRules rules) {
    long border = millis - Math.floorMod(millis + offset(millis, rules), sizeMillis);
    ZoneOffsetTransition change = rules.previousTransition(Instant.ofEpochMilli(millis + 1));
    if (change == null || border > millisOf(change)) {
      return border;
    }
    return isBorder(change, rules) ? millisOf(change) : startOf(millisOf(change) - 1, rules);
  }

  private long endOf(long millis, ZoneRules rules) {
    long border = millis + sizeMillis - Math.floorMod(millis + offset(millis, rules), sizeMillis);
    ZoneOffsetTransition change = rules.nextTransition(Instant.ofEpochMilli(millis));
    if (change == null || border < millisOf(change)) {
      return border;
    }
    return isBorder(change, rules) ? millisOf(change) : endOf(millisOf(change), rules);
  }

  private boolean isBorder(ZoneOffsetTransition change, ZoneRules rules) {
    long at = millisOf(change);
    return sizeMillis <= change.getDuration().abs().toMillis()
        || localIndex(at - 1, rules) != localIndex(at, rules);
  }

  private long localIndex(long millis, ZoneRules rules) {
    return Math.floorDiv(millis + offset(millis, rules), sizeMillis);
  }

  private ZoneRules rules() {
    return zone.equals(UTC) ? ZoneOffset.UTC.getRules() : ZoneId.of(zone).getRules();
  }

  private static long offset(long millis, ZoneRules rules) {
    return rules.getOffset(Instant.ofEpochMilli(millis)).getTotalSeconds() * 1000L;
  }

  private static long millisOf(ZoneOffsetTransition change) {
    return change.getInstant().toEpochMilli();
  }
}
