package io.zeph.cli.internal.init;

import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** How often streams have readings, and so which tick and window suit them. */
final class Cadence {
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();
  private static final long HOUR = Duration.ofHours(1).toMillis();
  static final long DAY = Duration.ofDays(1).toMillis();

  /** Each divides every window that is no shorter. */
  private static final long[] TICKS = {
    1000,
    5000,
    10_000,
    15_000,
    30_000,
    MINUTE,
    5 * MINUTE,
    10 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    DAY
  };

  /** Clocks drift, and a day can have 23 hours. */
  private static final double SHORTEST_GAP = 0.95;

  private static final int MAX_SHORT_WINDOWS = 200;
  private static final int MAX_WINDOWS = 1000;
  private static final long NEVER = Long.MIN_VALUE;

  private final ZoneId zone;
  private final int owners;
  private final List<Attendance> windows;
  private final long[] lastTimes;

  /** The next four are by tick. */
  private final long[] gaps = new long[TICKS.length];

  private final boolean[] irregular = new boolean[TICKS.length];
  private final int[] mostInTick = new int[TICKS.length];
  private final int[][] inTick;

  private boolean onlyMidnights = true;
  private long first = NEVER;
  private long last;

  Cadence(int owners, ZoneId zone) {
    this.zone = zone;
    this.owners = owners;
    this.lastTimes = new long[owners];
    Arrays.fill(lastTimes, NEVER);
    this.inTick = new int[TICKS.length][owners];
    this.windows =
        Stream.of(MINUTE, HOUR, DAY, 7 * DAY, 30 * DAY)
            .map(size -> new Attendance(new Windows(size, zone.getId())))
            .toList();
  }

  /** Readings must come in time order. */
  void add(int owner, long time) {
    long before = lastTimes[owner];
    for (int i = 0; i < TICKS.length; i++) {
      boolean sameTick = before != NEVER && before / TICKS[i] == time / TICKS[i];
      inTick[i][owner] = sameTick ? inTick[i][owner] + 1 : 1;
      mostInTick[i] = Math.max(mostInTick[i], inTick[i][owner]);
      irregular[i] |= before != NEVER && (time - before) % TICKS[i] != 0;
    }
    if (before != NEVER && before < time) {
      gaps[longestWithin(time - before)]++;
    }
    windows.forEach(each -> each.add(time, before));
    onlyMidnights = onlyMidnights && startsDay(time);
    lastTimes[owner] = time;
    first = first == NEVER ? time : first;
    last = time;
  }

  Terms terms() {
    int usual = usualGap();
    Attendance attendance = window(TICKS[usual]);
    int tick = usual;
    while (tick > 0 && !attendance.windows().fitsTicks(TICKS[tick], first)) {
      tick--;
    }
    int maxEvents =
        mostInTick[tick] == 1 && !irregular[tick]
            ? 1
            : NumberRange.outwards(BigDecimal.valueOf(mostInTick[tick])).intValue();
    return Terms.fitting(TICKS[tick], maxEvents, attendance, owners);
  }

  private int usualGap() {
    long half = (Arrays.stream(gaps).sum() + 1) / 2;
    if (onlyMidnights || half == 0) {
      return longestWithin(onlyMidnights ? DAY : MINUTE);
    }
    int median = 0;
    for (long seen = gaps[0]; seen < half; seen += gaps[median]) {
      median++;
    }
    return median;
  }

  /** The shortest that gives a readable number of rows, most of them over enough owners. */
  private Attendance window(long usualGap) {
    Attendance longest = windows.get(windows.size() - 1);
    int enough = Math.min(Terms.CROWD, longest.owners(0.5));
    boolean brief = usualGap < MINUTE && last - first < HOUR;
    long shortest = Math.max(usualGap, brief ? MINUTE : HOUR);
    if (enough == 1 && shortest == usualGap) {
      // One stream's window would show a single reading.
      shortest = Math.max(DAY, shortest);
    }
    for (Attendance each : windows) {
      long size = each.windows().size().meanMillis();
      Window start = each.windows().at(first);
      long count = (last - start.start()) / size + 1;
      if (size >= shortest
          && count <= (size < DAY ? MAX_SHORT_WINDOWS : MAX_WINDOWS)
          && 2 * each.windowsWithReadings() >= count
          && each.owners(0.5) >= enough) {
        return each;
      }
    }
    return longest;
  }

  private boolean startsDay(long time) {
    ZonedDateTime local = Instant.ofEpochMilli(time).atZone(zone);
    return local.toLocalDate().atStartOfDay(zone).isEqual(local);
  }

  private static int longestWithin(long gap) {
    int tick = TICKS.length - 1;
    while (tick > 0 && gap < SHORTEST_GAP * TICKS[tick]) {
      tick--;
    }
    return tick;
  }
}
