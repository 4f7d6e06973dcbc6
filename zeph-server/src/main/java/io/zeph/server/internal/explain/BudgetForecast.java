package io.zeph.server.internal.explain;

import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.planner.Planning;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.schema.Budget;
import io.zeph.shared.internal.schema.TimeLength;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** How long one budget lasts for a new query, beside the other queries that it pays for. */
final class BudgetForecast {
  /** Periods repeat, so the first of them stand for the rest. */
  private static final int MAX_PERIODS = 32;

  private final String attribute;
  private final Budget budget;
  private final Window time;
  private final List<BudgetPeriod> periods = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();

  /** Counts all that the others may have spent, but is certain only of what they have. */
  BudgetForecast(
      String attribute,
      Budget budget,
      Spender own,
      List<Spender> others,
      WorkLimit work,
      long now) {
    this.attribute = attribute;
    this.budget = budget;
    this.time = own.time.get(0);
    long last = Math.min(time.end() - 1, steadyFrom(own, others, now));
    for (long at = time.start(); at <= last; ) {
      Window period = periodAt(budget, periods.size() < MAX_PERIODS ? at : last);
      periods.add(new BudgetPeriod(budget.epsilonMicros(), period, own, others, work));
      at = period.end();
    }
    List<Spender> certain = others.stream().map(Spender::certainPart).toList();
    for (BudgetPeriod worst : periods) {
      BudgetPeriod best =
          isDoubtful(worst)
              ? new BudgetPeriod(budget.epsilonMicros(), worst.period, own, certain, work)
              : worst;
      addGap(best, repeats(worst), Gap.Kind.BUDGET);
      if (worst.own.paid < best.own.paid) {
        addGap(worst, repeats(worst), Gap.Kind.PERHAPS_BUDGET);
      }
    }
  }

  static Window periodAt(Budget budget, long millis) {
    return new Window(budget.periodStart(millis), budget.periodEnd(millis));
  }

  List<Gap> gaps() {
    return gaps;
  }

  private void addGap(BudgetPeriod period, boolean repeats, Gap.Kind kind) {
    if (period.fallsShort()) {
      Window unpaid = period.unpaid();
      boolean forGood = period.own.paid == 0 && repeats;
      gaps.add(new Gap(forGood ? new Window(unpaid.start(), time.end()) : unpaid, kind, attribute));
    }
  }

  private static boolean isDoubtful(BudgetPeriod period) {
    return period.others.stream().anyMatch(other -> other.doubtful);
  }

  /** The greatest epsilon that every period with something left can pay for all its windows. */
  long lastingMicros() {
    return periods.stream()
        .mapToLong(this::lastingMicros)
        .filter(micros -> micros > 0)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** Speaks of the first period that falls short, and of the last, which later ones are like. */
  List<String> describe(int streams) {
    String head =
        "%s has an epsilon of %s %s for %s"
            .formatted(
                attribute,
                epsilon(budget.epsilonMicros()),
                !budget.renews() ? "for life" : "per " + budget.period(),
                Planning.streams(streams));
    List<BudgetPeriod> wanting = periods.stream().filter(BudgetPeriod::fallsShort).toList();
    BudgetPeriod last = periods.get(periods.size() - 1);
    if (wanting.isEmpty()) {
      return List.of(head + ", which pays for every window" + sharers(last));
    }
    List<String> lines = new ArrayList<>(List.of(head + ". " + shortfall(wanting.get(0))));
    if (!wanting.get(0).equals(last)) {
      lines.add(
          last.fallsShort()
              ? shortfall(last)
              : "%s it pays for every window%s".formatted(when(last), sharers(last)));
    }
    long lasting = lastingMicros();
    if (lasting != Long.MAX_VALUE) {
      boolean always = periods.stream().allMatch(period -> lastingMicros(period) > 0);
      lines.add(
          "EPSILON = %s would pay for every window%s"
              .formatted(
                  epsilon(lasting), always ? "" : " of the periods that have something left"));
    }
    return lines;
  }

  private String shortfall(BudgetPeriod period) {
    long paid = period.own.paid;
    boolean endless = period.unpaid().end() == Spans.NEVER;
    return String.format(
        Locale.ROOT,
        "%s it pays for %s%,d%s %s%s%s",
        when(period),
        isDoubtful(period) ? "at least " : "",
        paid,
        endless ? "" : String.format(Locale.ROOT, " of %,d", period.own.wanted()),
        (endless ? paid : period.own.wanted()) == 1 ? "window" : "windows",
        paid == 0 ? "" : ", until " + Instant.ofEpochMilli(period.unpaid().start()),
        sharers(period));
  }

  private String when(BudgetPeriod period) {
    if (!budget.renews()) {
      return "In all";
    }

    return "In %s period from %s"
        .formatted(repeats(period) ? "each" : "the", Instant.ofEpochMilli(period.period.start()));
  }

  private boolean repeats(BudgetPeriod period) {
    return period.equals(periods.get(periods.size() - 1)) && period.period.end() < time.end();
  }

  /** The start of a period that all later ones are like: unspent, and with the same queries. */
  private long steadyFrom(Spender own, List<Spender> others, long now) {
    long changed = Math.max(now, time.start());
    for (Spender other : others) {
      for (Window span : other.time) {
        changed = Math.max(changed, span.end() == Spans.NEVER ? span.start() : span.end() - 1);
      }
    }
    long next = periodAt(budget, changed).end();
    TimeLength length = budget.period();
    TimeLength size = own.windows().size();
    // Months differ, and windows that cross the periods' borders fall differently in each.
    boolean alike =
        !budget.renews()
            || (!length.isMonths()
                && !size.isMonths()
                && (length.isMultipleOf(size) || size.isMultipleOf(length)));
    return alike ? next : next + MAX_PERIODS * length.meanMillis();
  }

  /** What each window can cost if the other queries get all that they want; 0 if nothing. */
  private long lastingMicros(BudgetPeriod period) {
    if (time.end() == Spans.NEVER && period.period.end() == Spans.NEVER) {
      return 0;
    }
    long left = budget.epsilonMicros();
    for (BudgetPeriod.Payer other : period.others) {
      long each = other.spender.epsilonMicros();
      left -= Math.min(other.wanted(), left / each) * each;
    }
    return left / Math.max(1, period.own.wanted());
  }

  private static String sharers(BudgetPeriod period) {
    return period.others.stream()
        .filter(other -> other.paid > 0)
        .map(BudgetForecast::share)
        .collect(Collectors.joining());
  }

  private static String share(BudgetPeriod.Payer other) {
    CatalogEntry.Query launch = other.spender.launch;
    String spent = (other.doubtful ? "up to " : "") + epsilon(other.paidMicros());
    return launch.state() == CatalogEntry.State.RUNNING
        ? "; the running query %s takes %s%s"
            .formatted(launch.name(), spent, other.paid < other.wanted() ? " and runs out too" : "")
        : "; %s has spent %s".formatted(launch.name(), spent);
  }

  private static String epsilon(long micros) {
    return Budget.epsilon(micros).toPlainString();
  }
}
