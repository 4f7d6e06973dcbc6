package io.zeph.controller.internal.token;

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
 * set is ignored, since nothing would free its reservation.
 */
final class ClosedWindows {
  private static final int REMEMBERED_PER_PLAN = 256;

  private final Map<Bytes, Map<Long, BitSet>> byPlan = new HashMap<>();

  void close(Participant participant, Window window) {
    Map<Long, BitSet> windows =
        byPlan.computeIfAbsent(participant.plan().id(), unused -> new LinkedHashMap<>());
    BitSet members = windows.computeIfAbsent(window.start(), unused -> new BitSet());
    participant.members().forEach(member -> members.set(member.index()));
    if (windows.size() > REMEMBERED_PER_PLAN) {
      windows.remove(windows.keySet().iterator().next());
    }
  }

  boolean isClosed(LocalMember member, Window window) {
    BitSet members = byPlan.getOrDefault(member.plan().id(), Map.of()).get(window.start());
    return members != null && members.get(member.index());
  }

  void retain(ControllerPlans plans) {
    byPlan.keySet().removeIf(plan -> plans.find(plan) == null);
  }
}
