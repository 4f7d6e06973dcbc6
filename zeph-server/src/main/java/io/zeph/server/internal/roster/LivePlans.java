package io.zeph.server.internal.roster;

import io.zeph.crypto.internal.Bytes;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.runtime.Key;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.server.internal.runtime.Table;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.roster.RosterPages;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.wire.FormatId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The plans that a shard or a coordinator works on, stored and in memory. The generations of a
 * group share the pages of their rosters. Any other plan keeps the chunks that brought its own.
 */
public final class LivePlans {
  private static final int SHARED_PARTIES = 1024;

  record Page(List<PlanMember> members) {}

  private final ServiceContext service;
  private final Table<Generation> generations;
  private final Table<PlanMembers> chunks;
  private final Table<RosterPages.Index> indexes;
  private final RosterPages<PlanMember> pages;
  private final Map<Bytes, LivePlan> live = new LinkedHashMap<>();

  /** A member of each recent party. */
  private final Map<Bytes, PlanMember> ofParty = new HashMap<>();

  public LivePlans(ServiceContext service, Store store) {
    this.service = service;
    generations = new Table<>(store, FormatId.GENERATION, Generation.class);
    chunks = new Table<>(store, FormatId.ROSTER_CHUNK, PlanMembers.class);
    indexes = new Table<>(store, FormatId.ROSTER_INDEX, RosterPages.Index.class);
    pages =
        new RosterPages<>(
            new Table<>(store, FormatId.ROSTER_PAGE, Page.class)
                .asPages(Page::new, page -> sharing(page.members())));
    for (Generation generation : generations.all()) {
      hold(
          generation,
          generation.plan().canBeParent()
              ? pages.load(indexes.get(Key.of(generation.id())).orElseThrow())
              : apply(chunksOf(generation.id()), generation.plan(), Seats.empty()));
    }
  }

  public void add(PlanMembers members) {
    if (!live.containsKey(members.plan())) {
      chunks.put(Key.of(members.plan()).and(members.chunk()), members.withoutEntries());
    }
  }

  /** The chunks that have come for a plan, up to the first that is missing. */
  public List<PlanMembers> chunksOf(Bytes plan) {
    List<PlanMembers> found = new ArrayList<>();
    for (Optional<PlanMembers> next = chunks.get(Key.of(plan).and(0));
        next.isPresent();
        next = chunks.get(Key.of(plan).and(found.size()))) {
      // A roster that is sent again has other chunks than the difference that was lost.
      if (!found.isEmpty()
          && (next.get().chunks() != found.get(0).chunks()
              || !next.get().base().equals(found.get(0).base()))) {
        break;
      }
      found.add(next.get());
    }
    return found;
  }

  /**
   * Returns the plan, unless it was known already or Kafka has deleted some of what came before it.
   * It is sent again after such a loss.
   */
  public Optional<LivePlan> install(Generation generation) {
    if (live.containsKey(generation.id())) {
      return Optional.empty();
    }
    Plan plan = generation.plan();
    List<PlanMembers> own = chunksOf(generation.id());
    Bytes base = own.isEmpty() ? Bytes.EMPTY : own.get(0).base();
    boolean whole =
        own.isEmpty()
            ? plan.rosterSize() == 0
            : own.size() >= own.get(0).chunks() && (base.length() == 0 || live.containsKey(base));
    if (!whole || plan.canBeParent()) {
      deleteChunks(own);
    }
    if (!whole) {
      return Optional.empty();
    }
    Seats<PlanMember> members =
        apply(own, plan, find(base).map(LivePlan::members).orElse(Seats.empty()));
    generations.put(Key.of(generation.id()), generation);
    if (plan.canBeParent()) {
      indexes.put(Key.of(generation.id()), pages.store(members));
    }
    return Optional.of(hold(generation, members));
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
    if (plan.plan().canBeParent()) {
      indexes.delete(Key.of(plan.id()));
      pages.release(plan.members());
    } else {
      deleteChunks(chunksOf(plan.id()));
    }
  }

  private LivePlan hold(Generation generation, Seats<PlanMember> members) {
    LivePlan plan = new LivePlan(service, generation, members);
    live.put(plan.id(), plan);
    return plan;
  }

  private Seats<PlanMember> apply(List<PlanMembers> changes, Plan plan, Seats<PlanMember> base) {
    return base.with(
        plan.seats(),
        changes.stream().flatMap(chunk -> chunk.exits().stream()).toList(),
        changes.stream().flatMap(chunk -> sharing(chunk.members()).stream()).toList());
  }

  private void deleteChunks(List<PlanMembers> own) {
    own.forEach(chunk -> chunks.delete(Key.of(chunk.plan()).and(chunk.chunk())));
  }

  private List<PlanMember> sharing(List<PlanMember> members) {
    if (ofParty.size() > SHARED_PARTIES) {
      ofParty.clear();
    }
    return members.stream()
        .map(
            member ->
                member.sharingPartyWith(ofParty.computeIfAbsent(member.party(), unused -> member)))
        .toList();
  }
}
