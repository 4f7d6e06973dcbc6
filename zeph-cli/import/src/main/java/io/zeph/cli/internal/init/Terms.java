package io.zeph.cli.internal.init;

import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.Windows;
import java.math.BigDecimal;
import java.time.ZoneId;

/**
 * The times and the population that a draft uses.
 *
 * @param clients the fewest owners in a result; 1 if each stream has rows of its own
 * @param collusion the share of owners who may side with the server
 * @param digits the most that a bound can have, with its decimals, for totals to fit 64 bits
 */
record Terms(
    long tickMillis,
    int maxEventsPerTick,
    Windows windows,
    int clients,
    BigDecimal collusion,
    int digits) {
  /** So many owners leave room for a minimum of ten. */
  static final int CROWD = 12;

  private static final int USUAL_COLLUSION_PERCENT = 30;

  /** Terms under which any file can be read, to see which ones fit it. */
  static Terms loosest(ZoneId zone) {
    return new Terms(
        1000,
        1_000_000,
        new Windows(Cadence.DAY, zone.getId()),
        1,
        BigDecimal.ZERO,
        NumberRange.MAX_DIGITS);
  }

  /** The strictest terms under which most windows still give a row. */
  static Terms fitting(long tickMillis, int maxEventsPerTick, Attendance attendance, int owners) {
    int usual = attendance.owners(0.5);
    int low = attendance.owners(0.8);
    int clients;
    if (usual >= CROWD || low >= 10) {
      clients = usual >= 2 * CROWD && low >= 20 ? 20 : 10;
    } else {
      clients = usual > 3 ? usual - 1 : usual;
    }
    // A result also needs two honest owners beside the assumed colluders, a share of all owners.
    long room = Math.max(0, Math.max(clients, low * 4L / 5) - Demands.LEAST_HONEST);
    long percent = Math.min(USUAL_COLLUSION_PERCENT, 100 * room / owners);
    double readings =
        (double) owners * maxEventsPerTick * attendance.windows().longestMillis() / tickMillis;
    return new Terms(
        tickMillis,
        maxEventsPerTick,
        attendance.windows(),
        clients,
        BigDecimal.valueOf(percent, 2).stripTrailingZeros(),
        (int) Math.min(NumberRange.MAX_DIGITS, Math.log10(Long.MAX_VALUE / readings)));
  }

  boolean isPopulation() {
    return clients > 1;
  }
}
