package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Frozen;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesException;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Tumbling windows in a zone's local time. A change of the clocks makes the window around it
 * shorter or longer, unless windows are no longer than the change.
 *
 * <p>Each party finds the borders in its own time-zone data. Messages name both borders of a
 * window, so a difference shows as a {@link #refusalOf refusal}.
 *
 * @param zone perhaps one that this party's data lack; see {@link #hasKnownZone}
 * @param offset how much later on the local clock each window starts; negative for earlier
 */
@Changed(in = 2, was = Windows.WindowsV1.class)
public record Windows(TimeLength size, String zone, TimeLength offset) {
  public static final String UTC = "UTC";

  /** Keeps all arithmetic on borders far from overflow. */
  public static final long MAX_SIZE_MILLIS = Schema.MAX_DURATION_MILLIS;

  private static final long LARGEST_CLOCK_CHANGE = Duration.ofHours(2).toMillis();
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final TimeLength MONTH = new TimeLength(1, TimeLength.Unit.MONTHS);
  private static final int MAX_ZONE_LENGTH = 64;

  private static final long YEARS_TO_COME = Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();

  /** After 28 years, the calendar and the rules for changing the clocks repeat. */
  private static final long CALENDAR_CYCLE = 28 * 366 * DAY;

  record WindowsV1(long sizeMillis, String zone) implements Frozen<Windows> {
    WindowsV1(Windows windows) {
      this(windows.size.fixedMillis(), windows.zone);
    }

    @Override
    public Windows upgrade() {
      return new Windows(sizeMillis, zone);
    }
  }

  public Windows {
    if (!size.isPositive() || size.mostMillis() > MAX_SIZE_MILLIS) {
      throw new IllegalArgumentException("a window's size must be between 1 ms and 3660 days");
    }
    if (!fits(offset, size)) {
      throw new IllegalArgumentException("a window's offset must be less than its size");
    }
    try {
      zone = ZoneId.of(zone).getId();
    } catch (ZoneRulesException e) {
      // A plan in a zone that is newer than this party's data must be refused by name.
      if (zone.length() > MAX_ZONE_LENGTH) {
        throw new IllegalArgumentException("unknown time zone", e);
      }
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("unknown time zone", e);
    }
  }

  /** Windows of a fixed size, aligned to the epoch in local time. */
  public Windows(long sizeMillis, String zone) {
    this(TimeLength.ofMillis(sizeMillis), zone, TimeLength.ZERO);
  }

  /** Whether an offset is less than any window of a size. Only months can move by months. */
  public static boolean fits(TimeLength offset, TimeLength size) {
    return offset.isMonths()
        ? size.isMonths() && offset.amount() < size.amount()
        : -size.leastMillis() < offset.meanMillis() && offset.meanMillis() < size.leastMillis();
  }

  /** Whether this party's time-zone data have the zone. Without it there are no borders. */
  public boolean hasKnownZone() {
    try {
      rules();
      return true;
    } catch (ZoneRulesException e) {
      return false;
    }
  }

  /** The window that holds an instant. */
  public Window at(long millis) {
    ZoneRules rules = rules();
    if (isPlain()) {
      return new Window(startOf(millis, rules), endOf(millis, rules));
    }
    long ahead = aheadOfUtc(millis, rules);
    long index = indexAt(millis + ahead);
    if (isUndisturbed(millis, rules)) {
      return new Window(clockAt(index) - ahead, clockAt(index + 1) - ahead);
    }
    // After the clocks went back, they show a time whose window has already ended.
    while (reached(clockAt(index + 1), rules) <= millis) {
      index++;
    }
    return new Window(reached(clockAt(index), rules), reached(clockAt(index + 1), rules));
  }

  /** The first window that starts at or after an instant. */
  public Window firstFrom(long millis) {
    Window window = at(millis);
    return window.start() == millis ? window : at(window.end());
  }

  /** The window that starts nearest to an instant, such as a border of older time-zone data. */
  public Window nearest(long millis) {
    Window window = at(millis);
    return millis <= window.middle() ? window : at(window.end());
  }

  public boolean isBorder(long millis) {
    return at(millis).start() == millis;
  }

  public boolean contains(Window window) {
    return hasKnownZone() && at(window.start()).equals(window);
  }

  /**
   * Whether a window has these windows' end, and a start that older time-zone data could have
   * given. Such a bridge follows the last window of the old data, so that an update costs no window
   * of a day or more.
   */
  public boolean isBridge(Window window) {
    if (!hasKnownZone() || !isRegional() || !lastADay()) {
      return false;
    }
    Window own = at(window.middle());
    return own.end() == window.end()
        && own.start() != window.start()
        && Math.abs(own.start() - window.start()) <= LARGEST_CLOCK_CHANGE
        && window.length() <= longestMillis();
  }

  /** Why this party does not take a window that another has named, or null if it does. */
  public @Nullable Refusal refusalOf(Window window) {
    if (contains(window)) {
      return null;
    }
    if (!hasKnownZone()) {
      return Refusal.TIME_ZONE_DIFFERS;
    }
    // Only a region has rules that can be out of date, and they move no border far.
    Window own = nearest(window.start());
    boolean near =
        Math.abs(own.start() - window.start()) <= LARGEST_CLOCK_CHANGE
            && Math.abs(own.end() - window.end()) <= LARGEST_CLOCK_CHANGE;
    return near && isRegional() ? Refusal.TIME_ZONE_DIFFERS : Refusal.INVALID_WINDOW;
  }

  /**
   * Whether each border from an instant on is also one of finer windows, so that each window is
   * made of whole ones of those. It is true of equal windows too.
   */
  public boolean isMadeOf(Windows finer, long fromMillis) {
    if (!size.isMultipleOf(finer.size) || !finer.isBorder(firstFrom(fromMillis).start())) {
      return false;
    }
    // While neither zone changes its clocks, all borders agree if one does.
    for (ZoneRules rules : List.of(rules(), finer.rules())) {
      ZoneOffsetTransition change = rules.nextTransition(Instant.ofEpochMilli(fromMillis - 1));
      for (;
          change != null && millisOf(change) < fromMillis + CALENDAR_CYCLE;
          change = rules.nextTransition(change.getInstant())) {
        Window around = at(millisOf(change));
        if (!LongStream.of(around.start(), around.end(), at(around.end()).end())
            .allMatch(border -> border < fromMillis || finer.isBorder(border))) {
          return false;
        }
      }
    }
    return true;
  }

  /** Numbers windows for the masking graphs, whatever a party's time-zone data are. */
  public long round(Window window) {
    return window.start() / size.leastMillis();
  }

  /** No window is longer than this. */
  public long longestMillis() {
    boolean steady =
        (hasKnownZone() && rules().isFixedOffset())
            || Duration.ofMinutes(30).toMillis() % size.stepMillis() == 0;
    return size.mostMillis() + (steady ? 0 : LARGEST_CLOCK_CHANGE);
  }

  /**
   * The length that counts against a policy: a local day is a day, even with 23 hours. The sliver
   * that is left where clocks go back across midnight is not.
   */
  public long nominalLength(Window window) {
    long least = size.leastMillis();
    return least % DAY == 0 && window.length() >= least - LARGEST_CLOCK_CHANGE
        ? least
        : window.length();
  }

  /**
   * Whether these are fixed windows as UTC has them, judged by the zone's rules for the years to
   * come.
   */
  public boolean isAlignedToEpoch() {
    return !size.isCalendar() && fitsTicks(size.amount(), YEARS_TO_COME);
  }

  /**
   * Whether all borders fall on ticks, judged by the zone's offsets in the year from an instant.
   */
  public boolean fitsTicks(long tickMillis, long fromMillis) {
    if (!hasKnownZone() || size.stepMillis() % tickMillis != 0) {
      return false;
    }
    ZoneRules rules = rules();
    long border = clockAt(0);
    return LongStream.rangeClosed(0, 366)
        .allMatch(day -> (border - aheadOfUtc(fromMillis + day * DAY, rules)) % tickMillis == 0);
  }

  /** Whether these have a fixed size and no offset, as all windows of release 0.1.0 have. */
  public boolean isPlain() {
    return !size.isCalendar() && offset.amount() == 0;
  }

  /** Whether they last a day or more, so that a change of the clocks is a small part of one. */
  public boolean lastADay() {
    return size.leastMillis() >= DAY;
  }

  /** Whether the borders depend on time-zone data. */
  public boolean isRegional() {
    return !hasKnownZone() || !(ZoneId.of(zone) instanceof ZoneOffset || zone.equals(UTC));
  }

  /** The number of the window that holds a time on the local clock. */
  private long indexAt(long clockMillis) {
    return offset.isMonths()
        ? Math.floorDiv(MONTH.indexAt(clockMillis) - offset.amount(), size.amount())
        : size.indexAt(clockMillis - offset.meanMillis());
  }

  /** What the local clock shows when a window starts. */
  private long clockAt(long index) {
    return offset.isMonths()
        ? MONTH.startOf(index * size.amount() + offset.amount())
        : size.startOf(index) + offset.meanMillis();
  }

  /** Whether the clocks change by whole windows around an instant, which moves no border. */
  private boolean isUndisturbed(long millis, ZoneRules rules) {
    if (size.isCalendar()) {
      return false;
    }
    ZoneOffsetTransition change = rules.nextTransition(Instant.ofEpochMilli(millis - 2 * DAY));
    return change != null
        && millisOf(change) < millis + 2 * DAY
        && change.getDuration().toMillis() % size.amount() == 0;
  }

  /** When the local clock first shows a time, or jumps over it. */
  private static long reached(long clockMillis, ZoneRules rules) {
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(clockMillis), ZoneOffset.UTC);
    ZoneOffsetTransition change = rules.getTransition(time);
    return change != null && change.isGap()
        ? millisOf(change)
        : time.toInstant(change == null ? rules.getOffset(time) : change.getOffsetBefore())
            .toEpochMilli();
  }

  // Plain windows follow the clock even when it goes back. Stored queries fix these borders.
  private long startOf(long millis, ZoneRules rules) {
    long border = millis - Math.floorMod(millis + aheadOfUtc(millis, rules), size.amount());
    ZoneOffsetTransition change = rules.previousTransition(Instant.ofEpochMilli(millis + 1));
    if (change == null || border > millisOf(change)) {
      return border;
    }
    return cuts(change, rules) ? millisOf(change) : startOf(millisOf(change) - 1, rules);
  }

  private long endOf(long millis, ZoneRules rules) {
    long border =
        millis + size.amount() - Math.floorMod(millis + aheadOfUtc(millis, rules), size.amount());
    ZoneOffsetTransition change = rules.nextTransition(Instant.ofEpochMilli(millis));
    if (change == null || border < millisOf(change)) {
      return border;
    }
    return cuts(change, rules) ? millisOf(change) : endOf(millisOf(change), rules);
  }

  private boolean cuts(ZoneOffsetTransition change, ZoneRules rules) {
    long at = millisOf(change);
    return size.amount() <= change.getDuration().abs().toMillis()
        || indexAt(at - 1 + aheadOfUtc(at - 1, rules)) != indexAt(at + aheadOfUtc(at, rules));
  }

  private ZoneRules rules() {
    return zone.equals(UTC) ? ZoneOffset.UTC.getRules() : ZoneId.of(zone).getRules();
  }

  private static long aheadOfUtc(long millis, ZoneRules rules) {
    return rules.getOffset(Instant.ofEpochMilli(millis)).getTotalSeconds() * 1000L;
  }

  private static long millisOf(ZoneOffsetTransition change) {
    return change.getInstant().toEpochMilli();
  }
}
