package io.zeph.controller.internal.token;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The open claims of one owner, which compete for that owner's time and budgets. Most owners have
 * one or two, which are searched. After an outage there are thousands, which get a {@link
 * ClaimIndex}.
 */
final class OwnerClaims {
  private static final int MOST_SEARCHED = 8;

  private final HostedOwner owner;
  private Collection<Claim> all = new ArrayList<>(1);
  private @Nullable ClaimIndex index;

  /** Whether it waits to be settled. Only {@link Reservations} changes it. */
  boolean unsettled;

  OwnerClaims(HostedOwner owner) {
    this.owner = owner;
  }

  HostedOwner owner() {
    return owner;
  }

  void add(Claim claim) {
    all.add(claim);
    if (index != null) {
      index.add(claim);
    } else if (all.size() > MOST_SEARCHED) {
      all = new LinkedHashSet<>(all);
      index = new ClaimIndex();
      all.forEach(index::add);
    }
  }

  void remove(Claim claim) {
    all.remove(claim);
    if (index != null) {
      index.remove(claim);
    }
    claim.held = null;
  }

  /** Lets a claim hold time and budget under some terms, or none. */
  void hold(Claim claim, @Nullable ReleaseTerms terms) {
    if (index == null) {
      claim.held = terms;
    } else {
      index.hold(claim, terms);
    }
  }

  /** Whether a stream has at least so many. */
  boolean has(int count, String stream) {
    return all.size() >= count
        && (index == null
                ? all.stream().filter(claim -> claim.stream().equals(stream)).count()
                : index.count(stream))
            >= count;
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  /** A copy, so that the caller may remove claims. */
  List<Claim> all() {
    return List.copyOf(all);
  }

  /** A copy of those that hold nothing. */
  List<Claim> waiting(Comparator<Claim> order) {
    List<Claim> waiting = new ArrayList<>(1);
    for (Claim claim : index == null ? all : index.waiting()) {
      if (claim.held == null) {
        waiting.add(claim);
      }
    }
    if (waiting.size() > 1) {
      waiting.sort(order);
    }
    return waiting;
  }

  /** Whether a window could be released even if every reserved one is released first. */
  boolean leavesRoomFor(ReleaseTerms terms, Window window) {
    String stream = terms.stream().name();
    for (Claim other : index == null ? all : index.overlapping(stream, window)) {
      ReleaseTerms held = other.held;
      if (held != null
          && other.stream().equals(stream)
          && other.window().overlaps(window)
          && (held.purpose().rulesOut(terms.purpose())
              || terms.purpose().rulesOut(held.purpose())
              || held.purpose().series().equals(terms.purpose().series()))) {
        return false;
      }
    }
    for (AttributeBudget budget : terms.budgets()) {
      for (Window period : budget.periodsOf(window)) {
        BudgetPeriod pot = new BudgetPeriod(budget.schema(), budget.attribute(), period);
        long reserved = index == null ? pot.costOf(all) : index.reserved(pot);
        if (owner.account().remaining(budget, period) - reserved
            < terms.purpose().series().epsilonMicros()) {
          return false;
        }
      }
    }
    return true;
  }
}
