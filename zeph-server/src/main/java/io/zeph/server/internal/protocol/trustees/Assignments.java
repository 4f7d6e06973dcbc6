package io.zeph.server.internal.protocol.trustees;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.coordinator.CoordinatorContext;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.wire.Chunks;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sends each party a plan and only its own entries of the roster. The trustees get all entries. */
final class Assignments {
  private static final int MEMBERS_PER_MESSAGE = 1000;
  private static final int EXITS_PER_MESSAGE = 10_000;

  private final CoordinatorContext context;

  Assignments(CoordinatorContext context) {
    this.context = context;
  }

  /** Each partition with a party gets the plan, and what has changed for its parties. */
  void publish(LivePlan plan, @Nullable LivePlan parent) {
    Seats<PlanMember> before = parent == null ? Seats.empty() : parent.members();
    Map<Integer, List<PlanMember>> joins = byPartition(plan.members().without(before));
    Map<Integer, List<PlanMember>> exits = byPartition(before.without(plan.members()));
    for (int partition : context.outbox().requestPartitionsOf(plan.parties())) {
      List<Integer> lost =
          exits.getOrDefault(partition, List.of()).stream()
              .map(PlanMember::index)
              .filter(
                  seat -> {
                    PlanMember next = plan.members().find(seat);
                    return next == null || partitionOf(next) != partition;
                  })
              .toList();
      send(plan, partition, joins.getOrDefault(partition, List.of()), lost);
    }
  }

  void resend(LivePlan plan, int partition) {
    send(
        plan,
        partition,
        plan.members().stream().filter(member -> partitionOf(member) == partition).toList(),
        List.of());
  }

  private void send(LivePlan plan, int partition, List<PlanMember> joins, List<Integer> exits) {
    Bytes encoded = context.planMessages().encodedPlan(plan.id()).orElse(null);
    List<List<PlanMember>> joining = Chunks.of(joins, MEMBERS_PER_MESSAGE);
    List<List<Integer>> leaving = Chunks.of(exits, EXITS_PER_MESSAGE);
    for (int part = 0;
        encoded != null && part < Math.max(1, Math.max(joining.size(), leaving.size()));
        part++) {
      List<Broadcast.RosterMember> members =
          part >= joining.size()
              ? List.of()
              : joining.get(part).stream()
                  .map(
                      member ->
                          new Broadcast.RosterMember(
                              member.index(),
                              member.party(),
                              member.stream(),
                              member.counted(),
                              context.ownerIdOf(plan, member)))
                  .toList();
      context
          .outbox()
          .toControllers(
              List.of(partition),
              Broadcast.Assignment.signed(
                  encoded,
                  members,
                  part < leaving.size() ? leaving.get(part) : List.of(),
                  context.service().keys()));
    }
  }

  private Map<Integer, List<PlanMember>> byPartition(List<PlanMember> members) {
    return members.stream().collect(Collectors.groupingBy(this::partitionOf));
  }

  private int partitionOf(PlanMember member) {
    return context.service().partitions().ofController(member.party());
  }
}
