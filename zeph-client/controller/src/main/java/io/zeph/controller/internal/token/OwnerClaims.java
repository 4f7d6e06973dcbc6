package io.zeph.controller.internal.token;

import io.zeph.controller.internal.budget.Account;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The open claims of one owner, which compete for that owner's time and budgets. After an outage
 * there are thousands, so no step on one claim goes through all the others.
 */
final class OwnerClaims {
  private static final int CACHED_TOTALS = 64;

  private record BudgetPeriod(String schema, String attribute, Window period) {
    long costOf(Claim claim) {
      return claim.held != null && claim.window().overlaps(period)
          ? claim.held.purpose().cost(schema, attribute)
          : 0;
    }
  }

  private final Set<Claim> all = new LinkedHashSet<>(2);
  private final Set<Claim> waiting = new LinkedHashSet<>(2);
  private final Map<String, ClaimsByTime> byStream = new HashMap<>(2);
  private final Map<BudgetPeriod, Long> reserved = new HashMap<>();

  void add(Claim claim) {
    all.add(claim);
    waiting.add(claim);
    byStream.computeIfAbsent(claim.member.stream().name(), unused -> new ClaimsByTime()).add(claim);
  }

  void remove(Claim claim) {
    hold(claim, null);
    all.remove(claim);
    waiting.remove(claim);
    String stream = claim.member.stream().name();
    ClaimsByTime claims = Objects.requireNonNull(byStream.get(stream));
    claims.remove(claim);
    if (claims.size() == 0) {
      byStream.remove(stream);
    }
  }

  /** Lets a claim hold time and budget under some terms, or none. */
  void hold(Claim claim, @Nullable ReleaseTerms terms) {
    reserved.replaceAll((budget, total) -> total - budget.costOf(claim));
    claim.held = terms;
    reserved.replaceAll((budget, total) -> total + budget.costOf(claim));
    if (terms == null) {
      waiting.add(claim);
    } else {
      waiting.remove(claim);
    }
  }

  int count(String stream) {
    ClaimsByTime claims = byStream.get(stream);
    return claims == null ? 0 : claims.size();
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  /** A copy, so that the caller may remove claims. */
  List<Claim> all() {
    return List.copyOf(all);
  }

  /** A copy of those that hold nothing. */
  List<Claim> waiting() {
    return new ArrayList<>(waiting);
  }

  /** Whether a window could be released even if every reserved one is released first. */
  boolean leavesRoomFor(ReleaseTerms terms, Window window) {
    for (Claim other :
        Objects.requireNonNull(byStream.get(terms.stream().name())).overlapping(window)) {
      ReleaseTerms held = other.held;
      if (held != null
          && (held.purpose().rulesOut(terms.purpose())
              || terms.purpose().rulesOut(held.purpose())
              || held.purpose().series().equals(terms.purpose().series()))) {
        return false;
      }
    }
    Account account = terms.stream().owner().account();
    for (AttributeBudget budget : terms.budgets()) {
      for (Window period : budget.periodsOf(window)) {
        long free = account.remaining(budget, period) - reserved(budget, period);
        if (free < terms.purpose().series().epsilonMicros()) {
          return false;
        }
      }
    }
    return true;
  }

  private long reserved(AttributeBudget budget, Window period) {
    if (reserved.size() > CACHED_TOTALS) {
      reserved.clear();
    }
    return reserved.computeIfAbsent(
        new BudgetPeriod(budget.schema(), budget.attribute(), period),
        key ->
            byStream.values().stream()
                .flatMap(claims -> claims.overlapping(period).stream())
                .mapToLong(key::costOf)
                .sum());
  }
}
