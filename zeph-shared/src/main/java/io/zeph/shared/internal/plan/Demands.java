package io.zeph.shared.internal.plan;

import io.zeph.shared.internal.schema.Budget;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The conditions under which a policy allows a query, such as a minimum population or a budget.
 *
 * @param hidden whether the owner must be hidden in a population
 * @param counted whether the owner helps to hide others, which a public attribute rules out
 * @param exclusive the attributes whose time is released once and for all
 * @param budgets the attributes that are charged to a budget instead
 * @param twoOptions the attributes whose time may be both released for the stream alone and charged
 */
public record Demands(
    boolean hidden,
    boolean counted,
    int clients,
    int collusionPpm,
    int colluders,
    Set<String> exclusive,
    Map<String, Budget> budgets,
    List<Distortion> distortions,
    Set<String> twoOptions) {

  private static final long MILLION = 1_000_000;

  /** With two honest owners, neither is alone in a total. */
  public static final int LEAST_HONEST = 2;

  /** The colluders to assume on a roster of so many counted owners. */
  public int colludersAmong(int owners) {
    return (int) Math.max(colluders, (owners * (long) collusionPpm + MILLION - 1) / MILLION);
  }

  /** The fewest counted owners on a roster that can satisfy these demands. */
  public long leastRoster() {
    if (!hidden) {
      return 0;
    }
    long honestPpm = Math.max(1, MILLION - collusionPpm);
    long forShare = (LEAST_HONEST * MILLION + honestPpm - 1) / honestPpm;
    return Math.max(Math.max(clients, forShare), (long) colluders + LEAST_HONEST);
  }

  /**
   * Whether a filter selects by stream id, and some attribute has no budget. Noise is then no
   * protection, since the server can make it as small as it likes.
   */
  public boolean forbid(Condition filter) {
    return hidden && !exclusive.isEmpty() && Condition.readsStreamId(filter);
  }

  /** Holds a plan's own numbers against these demands. */
  public Optional<Refusal> check(Plan plan, int countedOwners) {
    if (forbid(plan.filter())) {
      return Optional.of(Refusal.CHOSEN_BY_ID);
    }
    if (!plan.distortions().containsAll(distortions)) {
      return Optional.of(Refusal.DISTORTION_REQUIRED);
    }
    if (hidden && plan.colluders() < colludersAmong(countedOwners)) {
      return Optional.of(Refusal.COLLUDERS_TOO_FEW);
    }
    if (hidden && plan.floor() < Math.max(clients, (long) plan.colluders() + LEAST_HONEST)) {
      return Optional.of(Refusal.FLOOR_TOO_LOW);
    }
    return Optional.empty();
  }
}
