package io.zeph.server.internal.protocol.trustees;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Chunks;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.Broadcast;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Sends each controller a plan and only its own entries of the roster. The trustees get all
 * entries.
 */
final class Assignments {
  private static final int MEMBERS_PER_MESSAGE = 256;

  private Assignments() {}

  static void send(
      ServiceContext service, ServerOutbox outbox, Bytes encodedPlan, List<PlanMember> members) {
    Map<Integer, List<Broadcast.RosterMember>> byPartition = new TreeMap<>();
    for (PlanMember member : members) {
      byPartition
          .computeIfAbsent(
              service.partitions().ofController(member.controller()), unused -> new ArrayList<>())
          .add(
              new Broadcast.RosterMember(
                  member.index(), member.controller(), member.stream(), member.counted()));
    }
    byPartition.forEach(
        (partition, all) -> {
          for (List<Broadcast.RosterMember> some : Chunks.of(all, MEMBERS_PER_MESSAGE)) {
            outbox.toControllers(
                List.of(partition), Broadcast.Assignment.signed(encodedPlan, some, service.keys()));
          }
        });
  }
}
