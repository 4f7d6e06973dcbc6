package io.zeph.controller.internal.token;

import io.zeph.controller.internal.budget.Account;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The open claims of one owner, which compete for that owner's time and budgets. */
final class OwnerClaims {
  private final Map<String, List<Claim>> byStream = new LinkedHashMap<>();

  void add(Claim claim) {
    byStream.computeIfAbsent(claim.member.entry().stream(), unused -> new ArrayList<>()).add(claim);
  }

  void remove(Claim claim) {
    String stream = claim.member.entry().stream();
    List<Claim> claims = Objects.requireNonNull(byStream.get(stream));
    claims.remove(claim);
    if (claims.isEmpty()) {
      byStream.remove(stream);
    }
  }

  int count(String stream) {
    return byStream.getOrDefault(stream, List.of()).size();
  }

  boolean isEmpty() {
    return byStream.isEmpty();
  }

  @Nullable Claim find(LocalMember member, long windowStart) {
    for (Claim claim : byStream.getOrDefault(member.entry().stream(), List.of())) {
      if (claim.window().start() == windowStart && claim.member.equals(member)) {
        return claim;
      }
    }
    return null;
  }

  /** A copy, so that the caller may remove claims. */
  List<Claim> select(Predicate<Claim> wanted) {
    List<Claim> selected = new ArrayList<>();
    for (List<Claim> claims : byStream.values()) {
      for (Claim claim : claims) {
        if (wanted.test(claim)) {
          selected.add(claim);
        }
      }
    }
    return selected;
  }

  /** Whether a window could be released even if every reserved one is released first. */
  boolean leavesRoomFor(ReleaseTerms terms, Window window) {
    for (Claim other : byStream.getOrDefault(terms.stream().name(), List.of())) {
      ReleaseTerms held = other.held;
      if (held != null
          && other.window().overlaps(window)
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
    long total = 0;
    for (List<Claim> claims : byStream.values()) {
      for (Claim claim : claims) {
        if (claim.held != null && claim.window().overlaps(period)) {
          total += claim.held.purpose().cost(budget.schema(), budget.attribute());
        }
      }
    }
    return total;
  }
}
