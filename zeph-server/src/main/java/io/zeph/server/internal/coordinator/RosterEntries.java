package io.zeph.server.internal.coordinator;

import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.roster.LivePlan;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;

/**
 * The certificates and delegations of a coordinator's rosters, for parties that need one whole.
 * They stay on disk, and each is stored once for all generations that have it.
 */
final class RosterEntries {
  private final Table<RosterEntry> table;

  RosterEntries(Store store) {
    table = new Table<>(store, FormatId.ROSTER_ENTRY, RosterEntry.class);
  }

  void add(PlanMembers chunk) {
    for (int at = 0; at < chunk.entries().size(); at++) {
      table.put(keyOf(chunk.members().get(at)), chunk.entries().get(at));
    }
  }

  RosterEntry of(PlanMember member) {
    return table.get(keyOf(member)).orElseThrow();
  }

  /** Deletes those of a plan that none of its group's other plans has. */
  void remove(LivePlan plan, List<LivePlan> others) {
    if (plan.plan().lineage() != null) {
      remove(
          plan.membersBeyond(others).stream()
              .filter(
                  member ->
                      others.stream()
                          .noneMatch(other -> member.equals(other.members().find(member.index()))))
              .toList());
    }
  }

  void remove(List<PlanMember> members) {
    members.forEach(member -> table.delete(keyOf(member)));
  }

  private static Key keyOf(PlanMember member) {
    return Key.of("").and(member.since()).and(member.index());
  }
}
