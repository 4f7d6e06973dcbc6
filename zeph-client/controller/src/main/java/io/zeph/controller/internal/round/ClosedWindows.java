package io.zeph.controller.internal.round;

import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Window;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Which controllers have lately been shown the set of which window. A request that comes after its
 * set would otherwise reserve what nothing is going to free.
 */
final class ClosedWindows {
  private static final int REMEMBERED_PER_PLAN = 256;

  private final Map<Bytes, Map<Long, BitSet>> byPlan = new HashMap<>();

  void close(Participant participant, Window window) {
    Map<Long, BitSet> windows =
        byPlan.computeIfAbsent(participant.plan().id(), unused -> new LinkedHashMap<>());
    BitSet members = windows.computeIfAbsent(window.start(), unused -> new BitSet());
    participant.seats().forEach(seat -> members.set(seat.member()));
    if (windows.size() > REMEMBERED_PER_PLAN) {
      windows.remove(windows.keySet().iterator().next());
    }
  }

  boolean isClosed(LocalMember seat, Window window) {
    BitSet members = byPlan.getOrDefault(seat.plan().id(), Map.of()).get(window.start());
    return members != null && members.get(seat.member());
  }

  void retain(ControllerPlans plans) {
    byPlan.keySet().removeIf(plan -> plans.find(plan) == null);
  }
}
