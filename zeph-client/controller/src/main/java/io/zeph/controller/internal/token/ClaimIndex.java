package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.shared.internal.plan.Window;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds its way among an owner's many claims, so that no step on one goes through all the others.
 */
final class ClaimIndex {
  private static final int CACHED_TOTALS = 64;

  private final Set<Claim> waiting = new LinkedHashSet<>();
  private final Map<String, ClaimsByTime> byStream = new HashMap<>();
  private final Map<BudgetPeriod, Long> reserved = new HashMap<>();

  void add(Claim claim) {
    byStream.computeIfAbsent(claim.stream(), unused -> new ClaimsByTime()).add(claim);
    reserved.replaceAll((budget, total) -> total + budget.costOf(claim));
    if (claim.held == null) {
      waiting.add(claim);
    }
  }

  void remove(Claim claim) {
    hold(claim, null);
    waiting.remove(claim);
    ClaimsByTime claims = Objects.requireNonNull(byStream.get(claim.stream()));
    claims.remove(claim);
    if (claims.size() == 0) {
      byStream.remove(claim.stream());
    }
  }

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

  /** Those that hold nothing. */
  Collection<Claim> waiting() {
    return waiting;
  }

  /** For a stream that has claims. */
  List<Claim> overlapping(String stream, Window window) {
    return Objects.requireNonNull(byStream.get(stream)).overlapping(window);
  }

  long reserved(BudgetPeriod budget) {
    if (reserved.size() > CACHED_TOTALS) {
      reserved.clear();
    }
    return reserved.computeIfAbsent(
        budget,
        same ->
            byStream.values().stream()
                .mapToLong(claims -> budget.costOf(claims.overlapping(budget.period())))
                .sum());
  }
}
