package io.zeph.server.internal.roster;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The plans that a shard or a coordinator works on, stored and in memory. */
public final class LivePlans {
  private final ServiceContext service;
  private final Table<Generation> generations;
  private final Table<PlanMembers> chunks;
  private final Map<Bytes, LivePlan> live = new LinkedHashMap<>();

  public LivePlans(ServiceContext service, Store store) {
    this.service = service;
    generations = new Table<>(store, FormatId.GENERATION, Generation.class);
    chunks = new Table<>(store, FormatId.ROSTER_CHUNK, PlanMembers.class);
    generations.all().forEach(this::load);
  }

  public void add(PlanMembers members) {
    chunks.put(Key.of(members.plan()).and(members.chunk()), members);
  }

  /**
   * Returns the plan, unless it was known already or Kafka has deleted the members that came before
   * it. It is sent again after such a loss.
   */
  public Optional<LivePlan> install(Generation generation) {
    boolean lacksMembers =
        generation.plan().rosterSize() > 0 && chunks.get(Key.of(generation.id()).and(0)).isEmpty();
    if (lacksMembers || live.containsKey(generation.id())) {
      return Optional.empty();
    }
    generations.put(Key.of(generation.id()), generation);
    return Optional.of(load(generation));
  }

  public Optional<LivePlan> find(Bytes plan) {
    return Optional.ofNullable(live.get(plan));
  }

  public Collection<LivePlan> all() {
    return live.values();
  }

  public void remove(LivePlan plan) {
    live.remove(plan.id());
    generations.delete(Key.of(plan.id()));
    for (int chunk = 0; chunk < plan.chunks(); chunk++) {
      chunks.delete(Key.of(plan.id()).and(chunk));
    }
  }

  private LivePlan load(Generation generation) {
    List<PlanMember> members = new ArrayList<>();
    int count = 0;
    Key key = Key.of(generation.id());
    for (Optional<PlanMembers> chunk = chunks.get(key.and(0));
        chunk.isPresent();
        chunk = chunks.get(key.and(++count))) {
      members.addAll(chunk.get().members());
    }
    LivePlan plan = new LivePlan(service, generation, members, count);
    live.put(plan.id(), plan);
    return plan;
  }
}
