package io.zeph.cli.internal.demo;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Made-up electricity use: a daily curve with noise, and homes that go offline in the evening. */
final class GeneratedHomes {
  /** The first homes allow exact totals, and the others only noisy ones. */
  static final int EXACT = 30;

  static final int COUNT = 150;
  static final int HOURS = 8;

  /** How many of the first homes are still online in each hour. The others always are. */
  private static final List<Integer> ONLINE = List.of(30, 30, 30, 27, 22, 16, 24, 30);

  private static final int FIRST_HOUR = 16;
  private static final int PEAK_HOUR = 19;
  private static final Duration INTERVAL = Duration.ofMinutes(30);

  record Reading(int home, Instant time, BigDecimal kwh) {
    boolean isExact() {
      return home < EXACT;
    }
  }

  private GeneratedHomes() {}

  static String id(int home) {
    return String.format(Locale.ROOT, "home-%02d", home + 1);
  }

  /** Readings in time order, from the afternoon of a day on. */
  static List<Reading> readings(LocalDate day, Random random) {
    Instant start = day.atTime(FIRST_HOUR, 0).toInstant(ZoneOffset.UTC);
    List<Reading> readings = new ArrayList<>();
    for (int step = 0; step < 2 * HOURS; step++) {
      double fromPeak = FIRST_HOUR + step / 2.0 - PEAK_HOUR;
      double typical = 0.15 + 0.45 * Math.exp(-fromPeak * fromPeak / 6);
      for (int home = 0; home < COUNT; home++) {
        if (home >= ONLINE.get(step / 2) && home < EXACT) {
          continue;
        }
        long wattHours = Math.round(1000 * typical * (0.3 + 1.4 * random.nextDouble()));
        readings.add(
            new Reading(
                home, start.plus(INTERVAL.multipliedBy(step)), BigDecimal.valueOf(wattHours, 3)));
      }
    }
    return readings;
  }
}
