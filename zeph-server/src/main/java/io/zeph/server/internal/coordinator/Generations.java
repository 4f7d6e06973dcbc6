package io.zeph.server.internal.coordinator;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.roster.LivePlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The plans of one {@link GroupRun}, oldest first. Each is kept for as long as a window needs it.
 */
final class Generations {
  /**
   * @param dormant how many dormant windows the plan has
   * @param asking those of them that can still ask the parties under this plan. The others wait for
   *     a repair, and need only the roster.
   * @param retired whether the parties have been told to drop the plan
   */
  record Use(Bytes plan, int dormant, int asking, boolean retired) {
    static Use of(Bytes plan) {
      return new Use(plan, 0, 0, false);
    }
  }

  private final CoordinatorContext context;
  private final List<LivePlan> plans = new ArrayList<>();
  private final Map<Bytes, Use> uses = new LinkedHashMap<>();

  Generations(CoordinatorContext context, List<Use> stored) {
    this.context = context;
    for (Use use : stored) {
      plans.add(context.plan(use.plan()).orElseThrow());
      uses.put(use.plan(), use);
    }
  }

  List<Use> stored() {
    return List.copyOf(uses.values());
  }

  List<LivePlan> all() {
    return Collections.unmodifiableList(plans);
  }

  boolean isEmpty() {
    return plans.isEmpty();
  }

  void add(LivePlan plan) {
    plans.add(plan);
    uses.put(plan.id(), Use.of(plan.id()));
  }

  Use useOf(LivePlan plan) {
    return Objects.requireNonNull(uses.get(plan.id()));
  }

  void countDormant(LivePlan plan, int change, boolean asking) {
    Use old = useOf(plan);
    uses.put(
        plan.id(),
        new Use(
            plan.id(),
            old.dormant() + change,
            old.asking() + (asking ? change : 0),
            old.retired()));
  }

  /** A plan, and the newest one after it, on which the next will build. */
  List<LivePlan> withNewest(LivePlan plan) {
    return Stream.of(plan, plans.get(plans.size() - 1))
        .distinct()
        .filter(each -> !useOf(each).retired())
        .toList();
  }

  /** No window starts at or after this. */
  long until() {
    return plans.get(plans.size() - 1).plan().untilMillis();
  }

  /** The latest plan that covers a window. */
  LivePlan inForce(long windowStart) {
    int index = plans.size() - 1;
    while (index > 0 && plans.get(index).plan().fromMillis() > windowStart) {
      index--;
    }
    return plans.get(index);
  }

  /**
   * Lets go of plans that no window needs, and returns whether anything changed.
   *
   * @param current the first plan that may still open a window, or null if none may
   */
  boolean retireBefore(@Nullable LivePlan current, Collection<Round> open) {
    Set<LivePlan> idle =
        new LinkedHashSet<>(current == null ? plans : plans.subList(0, plans.indexOf(current)));
    open.forEach(round -> idle.remove(round.plan()));
    boolean changed = false;
    for (LivePlan plan : idle) {
      Use use = useOf(plan);
      if (use.asking() == 0 && !use.retired()) {
        context.retire(plan);
        uses.put(plan.id(), new Use(plan.id(), use.dormant(), 0, true));
        changed = true;
      }
      if (use.dormant() == 0) {
        plans.remove(plan);
        context.drop(plan, plans);
        uses.remove(plan.id());
        changed = true;
      }
    }
    return changed;
  }
}
