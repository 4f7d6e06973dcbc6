package io.zeph.controller.internal.trustee.light;

import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.history.TickRange;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rounds that a light server has opened. An attribute of a stream opens once for any time,
 * whichever plan asks. That is judged by the plans' rosters, not from their sets, so a device that
 * dropped out of a round has spent it too.
 */
final class RoundStore {
  /** After this, an ended plan's roster is forgotten, and is taken to have listed everybody. */
  private static final Duration ROSTER_RETENTION = Duration.ofDays(7);

  /** Rounds of one plan that follow each other. */
  private record Run(Bytes plan, Window time, long roundMillis, long epsilonMicros) {}

  private final PartyContext context;
  private final Ledger ledger;
  private final AnswerLog answerLog;

  RoundStore(PartyContext context, AnswerLog answerLog) {
    this.context = context;
    this.ledger = context.ledger();
    this.answerLog = answerLog;
  }

  PlanRounds open(Bytes plan, Disclosure disclosure, RosterDigest digest) {
    if (!ledger.exists("SELECT 1 FROM cohort WHERE plan = ? AND ended_at IS NULL", plan)) {
      ledger.update(
          "INSERT OR REPLACE INTO cohort VALUES (?, NULL, ?, ?)",
          plan,
          digest.streams(),
          digest.owners());
    }
    return new PlanRounds(plan, disclosure, digest);
  }

  void end(Bytes plan) {
    ledger.update("UPDATE cohort SET ended_at = ? WHERE plan = ?", context.now(), plan);
    ledger.update(
        "DELETE FROM cohort WHERE plan = ? AND NOT EXISTS (SELECT 1 FROM round WHERE plan = ?)",
        plan,
        plan);
  }

  void expire() {
    // A late round is held against the rosters of its own time.
    long kept =
        Math.max(ROSTER_RETENTION.toMillis(), context.settings().tokenRetention().toMillis());
    long before = context.now() - kept;
    if (context.mayExpire()
        && ledger.exists("SELECT 1 FROM cohort WHERE ended_at < ? LIMIT 1", before)) {
      ledger.update("DELETE FROM cohort WHERE ended_at < ?", before);
    }
  }

  /** The distinct rounds that overlap a period, among runs with one length of round. */
  private static long countRounds(List<Run> runs, Window period) {
    List<TickRange> numbers = new ArrayList<>();
    for (Run run : runs) {
      long first = Math.max(run.time().start(), period.start()) / run.roundMillis();
      long last = (Math.min(run.time().end(), period.end()) - 1) / run.roundMillis();
      numbers.add(new TickRange(first, last + 1));
    }
    return TickRange.merge(numbers).stream().mapToLong(each -> each.until() - each.from()).sum();
  }

  /** The stored rounds as one plan sees them. */
  final class PlanRounds {
    private final Bytes plan;
    private final Disclosure disclosure;
    private final RosterDigest digest;
    private final Map<Bytes, RosterDigest.Overlap> overlaps = new HashMap<>();

    private PlanRounds(Bytes plan, Disclosure disclosure, RosterDigest digest) {
      this.plan = plan;
      this.disclosure = disclosure;
      this.digest = digest;
    }

    /** Why the round cannot be opened, or null. */
    @Nullable Refusal check(Set<String> attributes, Set<AttributeBudget> budgets, Window round) {
      if (answerLog.mayHaveForgotten(round)) {
        return Refusal.BEFORE_RESTORE;
      }
      for (String attribute : attributes) {
        for (Run run : runs(attribute, round)) {
          if (run.plan().equals(plan)) {
            return Refusal.ALREADY_ANSWERED;
          }
          // An owner pays for one stream at a time, which lets the budget be counted by time.
          if (overlapWith(run).stream() || (disclosure.noisy() && chargesSomeOwner(run))) {
            return Refusal.INTERVAL_SPENT;
          }
        }
      }
      boolean affordable =
          budgets.stream()
              .allMatch(
                  each -> each.periodsOf(round).stream().allMatch(period -> hasRoom(each, period)));
      return affordable ? null : Refusal.BUDGET_EXHAUSTED;
    }

    /** Joins the round to this plan's runs on either side, since rounds come in any order. */
    void spend(Set<String> attributes, Window round) {
      for (String attribute : attributes) {
        long from = round.start();
        long until = round.end();
        for (Run run : runs(attribute, new Window(round.start() - 1, round.end() + 1))) {
          if (run.plan().equals(plan)) {
            from = Math.min(from, run.time().start());
            until = Math.max(until, run.time().end());
            ledger.update(
                "DELETE FROM round WHERE schema_name = ? AND attribute = ? AND until_millis = ? AND"
                    + " plan = ?",
                disclosure.schema(),
                attribute,
                run.time().end(),
                plan);
          }
        }
        ledger.update(
            "INSERT INTO round VALUES (?, ?, ?, ?, ?, ?, ?)",
            disclosure.schema(),
            attribute,
            until,
            plan,
            from,
            round.length(),
            disclosure.epsilonMicros());
      }
    }

    /**
     * Whether a budget has room for one more round. It takes an upper bound of what any owner on
     * this roster has paid: for each time, the dearest round among the plans that share an owner
     * with this one.
     */
    private boolean hasRoom(AttributeBudget budget, Window period) {
      Map<Long, List<Run>> byLength =
          runs(budget.attribute(), period).stream()
              .filter(this::chargesSomeOwner)
              .collect(Collectors.groupingBy(Run::roundMillis));
      long left = budget.limit().epsilonMicros() - disclosure.epsilonMicros();
      for (List<Run> alike : byLength.values()) {
        long paidRounds = 0;
        for (long charge :
            alike.stream()
                .map(Run::epsilonMicros)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList()) {
          long rounds =
              countRounds(
                  alike.stream().filter(run -> run.epsilonMicros() >= charge).toList(), period);
          left =
              left < 0 || rounds - paidRounds > left / charge
                  ? -1
                  : left - (rounds - paidRounds) * charge;
          paidRounds = rounds;
        }
      }
      return left >= 0 && !answerLog.mayHaveForgotten(period);
    }

    private boolean chargesSomeOwner(Run run) {
      return run.epsilonMicros() > 0 && (run.plan().equals(plan) || overlapWith(run).owner());
    }

    private RosterDigest.Overlap overlapWith(Run run) {
      return overlaps.computeIfAbsent(
          run.plan(),
          other ->
              ledger
                  .query(
                      "SELECT streams, owners FROM cohort WHERE plan = ?",
                      row ->
                          new RosterDigest(
                              Bytes.wrap(row.getBytes(1)), Bytes.wrap(row.getBytes(2))),
                      other)
                  .stream()
                  .findFirst()
                  .map(digest::overlap)
                  .orElse(RosterDigest.Overlap.ASSUMED));
    }

    private List<Run> runs(String attribute, Window time) {
      return ledger.query(
          """
          SELECT plan, from_millis, until_millis, round_millis, epsilon FROM round
          WHERE schema_name = ? AND attribute = ? AND until_millis > ? AND from_millis < ?\
          """,
          row ->
              new Run(
                  Bytes.wrap(row.getBytes(1)),
                  new Window(row.getLong(2), row.getLong(3)),
                  row.getLong(4),
                  row.getLong(5)),
          disclosure.schema(),
          attribute,
          time.start(),
          time.end());
    }
  }
}
