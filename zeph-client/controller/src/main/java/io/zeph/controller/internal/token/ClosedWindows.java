package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Window;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Which parties have lately been shown the set of which window. A request that comes after its set
 * is refused, since nothing would free its reservation.
 */
final class ClosedWindows {
  private static final int REMEMBERED_PER_PLAN = 256;

  /**
   * A window's latest closed attempt, and who was shown its set. Earlier attempts are over for all.
   */
  private record Closed(int attempt, BitSet participants) {}

  private final Map<Bytes, Map<Long, Closed>> byPlan = new HashMap<>();

  void close(Participant participant, Window window, int attempt) {
    Map<Long, Closed> windows =
        byPlan.computeIfAbsent(participant.plan().id(), unused -> new LinkedHashMap<>());
    Closed closed = windows.get(window.start());
    if (closed == null || closed.attempt() < attempt) {
      closed = new Closed(attempt, new BitSet());
      windows.remove(window.start());
      windows.put(window.start(), closed);
    }
    if (closed.attempt() == attempt) {
      closed.participants().set(participant.number());
    }
    if (windows.size() > REMEMBERED_PER_PLAN) {
      windows.remove(windows.keySet().iterator().next());
    }
  }

  boolean isClosed(LocalMember member, Window window, int attempt) {
    Closed closed = byPlan.getOrDefault(member.plan().id(), Map.of()).get(window.start());
    return closed != null
        && (attempt < closed.attempt()
            || (attempt == closed.attempt()
                && closed.participants().get(member.participant().number())));
  }

  void forget(Bytes plan) {
    byPlan.remove(plan);
  }
}
