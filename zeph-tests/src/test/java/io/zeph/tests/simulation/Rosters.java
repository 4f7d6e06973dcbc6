package io.zeph.tests.simulation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts the transformer's rosters together from their pieces, and holds each against its plan. */
final class Rosters {
  private record Transfer(Bytes plan, boolean difference) {}

  private final Scheduler scheduler;
  private final Map<Bytes, Roster> known = new HashMap<>();
  private final Map<Transfer, List<Broadcast.RosterChunk>> arriving = new HashMap<>();

  /** The liar's plans for which it has sent only another roster than the one that they bind. */
  final Set<Bytes> withheld = new HashSet<>();

  Rosters(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  Roster get(Bytes plan) {
    return known.get(plan);
  }

  void onLiarsPlan(Bytes id, Roster bound) {
    known.put(id, bound);
  }

  /** A generation with its parent's very roster has no pieces. */
  void onPlan(Bytes id, Plan plan) {
    if (plan.lineage().changes() == 0 && known.containsKey(plan.parent())) {
      complete(id, plan, true, List.of());
    }
  }

  void onChunk(Plan plan, Broadcast.RosterChunk chunk) {
    Transfer transfer = new Transfer(chunk.plan(), chunk.difference());
    List<Broadcast.RosterChunk> chunks =
        arriving.computeIfAbsent(transfer, unused -> new ArrayList<>());
    if (chunk.first() != changesIn(chunks)) {
      return;
    }
    chunks.add(chunk);
    if (changesIn(chunks) >= (chunk.difference() ? plan.lineage().changes() : plan.rosterSize())) {
      complete(chunk.plan(), plan, chunk.difference(), arriving.remove(transfer));
    }
  }

  private void complete(
      Bytes id, Plan plan, boolean difference, List<Broadcast.RosterChunk> chunks) {
    Roster roster =
        (difference ? known.get(plan.parent()) : Roster.EMPTY)
            .with(plan.seats(), List.of(), Map.of());
    for (Broadcast.RosterChunk chunk : chunks) {
      Map<Integer, RosterEntry> joins = new HashMap<>();
      for (int at = 0; at < chunk.entries().size(); at++) {
        joins.put(
            chunk.seats().isEmpty() ? chunk.first() + at : chunk.seats().get(at),
            chunk.entries().get(at));
      }
      roster = roster.with(plan.seats(), chunk.exits(), joins);
    }
    if (!roster.equals(known.get(id))) {
      Invariant.PLAN_BINDS_ITS_ROSTER.require(
          roster.seats().size() == plan.rosterSize() && roster.root().equals(plan.rosterRoot()),
          () -> "the transformer sends another roster than that of " + id);
      known.putIfAbsent(id, roster);
      scheduler.countByProtocol(difference ? "rosters by difference" : "whole rosters", 1);
      if (plan.seats() > plan.rosterSize()) {
        scheduler.count("rosters with vacant seats");
      }
    }
  }

  private static int changesIn(List<Broadcast.RosterChunk> chunks) {
    return chunks.stream().mapToInt(chunk -> chunk.entries().size() + chunk.exits().size()).sum();
  }
}
