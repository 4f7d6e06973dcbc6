package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.Repair;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Store;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Lineage;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes a group's plan, and sends it with its roster's changes to the shards and the coordinator.
 * The coordinator passes it on to the parties.
 */
final class PlanPublisher {

  /** A roster, and how it differs from the one that its readers have. */
  private record Change(
      Seats<Seating.Taken> before,
      Seats<Seating.Taken> after,
      List<PlanMember> joins,
      List<RosterEntry> entries,
      List<Integer> exits) {}

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final Function<Protocol, ManagerProtocol> protocols;
  private final Seatings seatings;

  PlanPublisher(
      ServiceContext service,
      ServerOutbox outbox,
      Store store,
      Function<Protocol, ManagerProtocol> protocols) {
    this.protocols = protocols;
    this.service = service;
    this.outbox = outbox;
    this.seatings = new Seatings(store);
  }

  /**
   * Returns the plan's id.
   *
   * @param inForce the group's latest plan if everybody is known to have it, or else empty
   */
  Bytes publish(PlanDraft draft, long generation, long fromMillis, Bytes inForce) {
    Protocol protocol = draft.group().protocol();
    boolean keepsSeats = protocols.apply(protocol).keepsSeats();
    Optional<Seating> latest = seatings.of(draft.route()).filter(seating -> keepsSeats);
    Optional<Seating> parent =
        latest.filter(seating -> seating.plan().equals(inForce) && seating.protocol() == protocol);
    Change change =
        changeOf(
            draft,
            generation,
            Seating.assign(
                latest.map(Seating::seats).orElse(Seats.empty()), draft.group().roster()),
            parent.map(Seating::seats).orElse(Seats.empty()));
    Generation message =
        distribute(
            draft, generation, fromMillis, parent.map(Seating::plan).orElse(Bytes.EMPTY), change);
    if (keepsSeats && message.plan().canBeParent() && !change.after().isEmpty()) {
      seatings.put(draft.route(), new Seating(message.id(), protocol, change.after()));
    } else {
      seatings.remove(draft.route());
    }
    outbox.toCoordinator(draft.route(), message);
    return message.id();
  }

  void publishRepair(PlanDraft draft, Repair repair) {
    // Parties never take a retired plan again, so two like repairs must differ in their number.
    long generation = -1 - outbox.sent();
    Change change =
        changeOf(
            draft,
            generation,
            Seating.assign(Seats.empty(), draft.group().roster()),
            Seats.empty());
    outbox.toCoordinator(
        draft.route(),
        new ToCoordinator.RepairPlan(
            repair,
            distribute(draft, generation, repair.period().fromMillis(), Bytes.EMPTY, change)));
  }

  /** The group has no plan to come. */
  void forget(String route) {
    seatings.remove(route);
  }

  private static Change changeOf(
      PlanDraft draft,
      long generation,
      List<@Nullable Candidate> seats,
      Seats<Seating.Taken> before) {
    List<Seating.Taken> taken = new ArrayList<>();
    List<PlanMember> joins = new ArrayList<>();
    List<RosterEntry> entries = new ArrayList<>();
    List<Integer> exits = new ArrayList<>();
    Map<PublicKeys, Bytes> ids = new HashMap<>();
    long since = Generation.serialOf(draft.route(), generation);
    for (int seat = 0; seat < seats.size(); seat++) {
      Candidate member = seats.get(seat);
      Seating.Taken earlier = before.find(seat);
      if (member == null) {
        if (earlier != null) {
          exits.add(seat);
        }
      } else if (earlier == null
          || !earlier.stream().equals(member.stream().id())
          || !earlier.isOf(member)) {
        CatalogStream stream = member.stream();
        boolean counted = member.demands().counted();
        RosterEntry entry = member.contribution().rosterEntry(stream, counted);
        PublicKeys own = stream.owner().keys();
        Delegation delegation = entry.delegation();
        PublicKeys keys = delegation == null ? own : delegation.party();
        Bytes party = ids.computeIfAbsent(keys, PublicKeys::id);
        entries.add(entry);
        taken.add(
            new Seating.Taken(
                seat,
                stream.id(),
                stream.credentials(),
                counted,
                entry.leaf(stream.owner().name(), own.id(), party)));
        joins.add(
            new PlanMember(
                seat,
                stream.id(),
                stream.owner().name(),
                party,
                keys,
                counted,
                member.contribution().reportingDevice().orElse(null),
                counted || draft.bound().outputMap().sources().size() > 1,
                since));
      }
    }
    return new Change(before, before.with(seats.size(), exits, taken), joins, entries, exits);
  }

  /** Sends everything but the message that starts the plan at its coordinator. */
  private Generation distribute(
      PlanDraft draft, long generation, long fromMillis, Bytes parent, Change change) {
    Lineage lineage =
        new Lineage(
            parent,
            change.after().capacity(),
            parent.length() == 0 ? 0 : change.joins().size() + change.exits().size());
    Plan plan =
        planOf(draft, generation, fromMillis, change.after().root(Seating.Taken::leaf), lineage);
    Bytes encoded = Bytes.wrap(Plan.FORMAT.encode(plan));
    Generation message =
        new Generation(
            Plan.idOf(encoded),
            plan,
            draft.query().source(),
            draft.group().labels(),
            draft.group().emptyReason());
    if (!change.after().isEmpty()) {
      outbox.toCoordinator(plan.route(), ToCoordinator.PlanMessage.signed(encoded, service.keys()));
      toShards(message, change);
      PlanMembers.chunks(message.id(), parent, change.joins(), change.entries(), change.exits())
          .forEach(chunk -> outbox.toCoordinator(plan.route(), chunk));
    }
    return message;
  }

  /**
   * A shard knows only its own streams, so a seat that passes to another shard's is an exit for it.
   */
  private void toShards(Generation generation, Change change) {
    Map<Integer, List<PlanMember>> joins = outbox.byShard(change.joins());
    Map<Integer, List<Integer>> exits = new HashMap<>();
    for (Seating.Taken left : change.before().without(change.after())) {
      if (left.index() < change.after().capacity()) {
        exits
            .computeIfAbsent(
                service.partitions().ofStream(left.stream()), unused -> new ArrayList<>())
            .add(left.index());
      }
    }
    Set<Integer> hadParent = shardsOf(change.before());
    for (int shard : shardsOf(change.after())) {
      outbox.toShard(
          shard,
          generation,
          hadParent.contains(shard) ? generation.plan().parent() : Bytes.EMPTY,
          joins.getOrDefault(shard, List.of()),
          exits.getOrDefault(shard, List.of()));
    }
  }

  private Set<Integer> shardsOf(Seats<Seating.Taken> seats) {
    Set<Integer> shards = new TreeSet<>();
    for (Iterator<Seating.Taken> each = seats.iterator();
        each.hasNext() && shards.size() < service.partitions().records(); ) {
      shards.add(service.partitions().ofStream(each.next().stream()));
    }
    return shards;
  }

  private Plan planOf(
      PlanDraft draft, long generation, long fromMillis, Bytes rosterRoot, Lineage lineage) {
    Group group = draft.group();
    return new Plan(
        service.topics().deployment(),
        service.name(),
        draft.query().name(),
        draft.route(),
        generation,
        protocols.apply(group.protocol()).setup(draft),
        draft.bound().disclosure(),
        group.filter(),
        fromMillis,
        draft.query().untilMillis(),
        group.floor(),
        group.colluders(),
        Plan.DEFAULT_DELTA_EXPONENT,
        group.distortions(),
        group.roster().size(),
        rosterRoot,
        draft.bound().recipient(),
        group.cells(draft.bound()).orElse(null),
        Math.min(draft.bound().lateMillis(), service.timing().maxLatePeriod().toMillis()),
        lineage);
  }
}
