package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.HostedParty;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.plan.AgreementStore;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.plan.CheckedSeat;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.plan.PlanStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.roster.Seats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The plans that name a party of this host. */
public final class ControllerPlans extends PlanStore<HeldPlan> {
  private final OwnerStore owners;
  private final ByProtocol<PlanDelivery> deliveries;
  private final AgreementStore agreements;
  private final Set<HeldPlan> ofPopulations = new LinkedHashSet<>();

  /**
   * The plans of single streams, by the id that they claim. That may be another owner's or
   * nobody's.
   */
  private final Map<String, Set<HeldPlan>> byStream = new HashMap<>();

  private final Map<String, Set<HeldPlan>> byRoute = new HashMap<>();

  /** For each plan with assigned seats, those of its parent when it last took them over. */
  private final Map<Bytes, Seats<CheckedSeat>> inherited = new HashMap<>();

  public ControllerPlans(
      PartyContext context, OwnerStore owners, ByProtocol<PlanDelivery> deliveries) {
    super(context);
    this.owners = owners;
    this.deliveries = deliveries;
    this.agreements = new AgreementStore(context);
    load();
  }

  @Override
  public void receive(Broadcast message, byte[] received) {
    if (message instanceof Broadcast.Assignment assignment) {
      onAssignment(assignment, received);
    } else {
      super.receive(message, received);
    }
  }

  /** A stream's seats in all plans. */
  public List<LocalMember> membersOf(OwnedStream stream) {
    List<LocalMember> members = new ArrayList<>();
    for (HeldPlan plan : plansThatMayList(List.of(stream))) {
      for (Participant participant : plan.participants()) {
        if (participant.party().actsFor(stream.owner())) {
          participant
              .seats()
              .filter(seat -> plan.seats().get(seat).stream().equals(stream.name()))
              .forEach(
                  seat ->
                      members.add(new LocalMember(participant, plan.seats().get(seat), stream)));
        }
      }
    }
    return members;
  }

  /**
   * Whether a later generation of the plan's group has begun. Only one that names a party here is
   * known.
   */
  public boolean isSuperseded(Plan plan) {
    return byRoute.getOrDefault(plan.route(), Set.of()).stream()
        .map(HeldPlan::plan)
        .anyMatch(
            other -> other.generation() > plan.generation() && other.fromMillis() <= context.now());
  }

  /**
   * Takes a party out of each plan in which it acts for nobody but an owner who is leaving, and
   * returns its parts in those.
   */
  public List<Participant> remove(HostedOwner owner) {
    List<Participant> removed = new ArrayList<>();
    for (HeldPlan plan : plansThatMayList(owner.streams())) {
      for (Participant participant : List.copyOf(plan.participants())) {
        if (participant.party().actsFor(owner)
            && participant
                .seats()
                .mapToObj(participant::streamIn)
                .allMatch(stream -> stream == null || stream.owner().equals(owner))) {
          plan.remove(participant);
          removed.add(participant);
        }
      }
      if (!plan.hasParticipants()) {
        forget(plan.id());
      }
    }
    return removed;
  }

  @Override
  protected boolean needsRoster(Plan plan) {
    return deliveries.of(plan.protocol()) instanceof PlanDelivery.WholeRoster;
  }

  /** The one seat is then the host's own, or of no concern. */
  @Override
  protected boolean isAdoptedAtOnce(Plan plan) {
    return plan.rosterSize() == 1;
  }

  @Override
  protected boolean concerns(RosterEntry entry) {
    Delegation delegation = entry.delegation();
    PublicKeys party =
        delegation == null ? Trust.parseUnverified(entry.certificate()).keys() : delegation.party();
    return owners.parties().find(party.id()) != null;
  }

  @Override
  protected @Nullable HeldPlan adopt(
      Bytes id, Plan plan, PlanRoster roster, @Nullable HeldPlan parent) {
    HeldPlan held =
        ((PlanDelivery.WholeRoster) deliveries.of(plan.protocol())).hold(id, plan, roster);
    held.setSeats(roster.seats());
    if (!held.hasParticipants()) {
      return null;
    }
    held.prepare(parent);
    return held;
  }

  @Override
  protected void install(HeldPlan plan) {
    for (Participant participant : List.copyOf(plan.participants())) {
      // Its owner may have been erased while the roster was checked.
      if (owners.parties().find(participant.party().id()) == null) {
        plan.remove(participant);
      } else {
        participant.party().saveAgreements(agreements);
      }
    }
    list(byRoute, plan.plan().route(), plan);
    if (plan.isOfPopulation()) {
      ofPopulations.add(plan);
    } else {
      plan.seats().forEach(seat -> list(byStream, seat.stream(), plan));
    }
  }

  @Override
  protected void release(HeldPlan plan) {
    unlist(byRoute, plan.plan().route(), plan);
    inherited.remove(plan.id());
    if (!ofPopulations.remove(plan)) {
      plan.seats().forEach(seat -> unlist(byStream, seat.stream(), plan));
    }
    plan.close();
  }

  private Set<HeldPlan> plansThatMayList(Collection<OwnedStream> streams) {
    Set<HeldPlan> plans = new LinkedHashSet<>(ofPopulations);
    streams.forEach(stream -> plans.addAll(byStream.getOrDefault(stream.name(), Set.of())));
    return plans;
  }

  /**
   * Takes the host's own entries of a roster, and checks only the service's signature. The trustees
   * check them against the whole roster.
   */
  private void onAssignment(Broadcast.Assignment assignment, byte[] received) {
    Plan plan = Plan.FORMAT.decode(assignment.plan().toArray());
    Bytes id = Plan.idOf(assignment.plan());
    HeldPlan known = find(id);
    HeldPlan parent = find(plan.parent());
    boolean concerned =
        parent != null
            || seatsOf(id) != null
            || assignment.members().stream()
                .anyMatch(member -> owners.parties().find(member.party()) != null);
    if (!concerned
        || !(deliveries.of(plan.protocol()) instanceof PlanDelivery.OwnEntries delivery)
        || isRetired(id)
        || !isSigned(
            Broadcast.Assignment.LABEL, assignment.signedBytes(received), assignment.signature())) {
      return;
    }
    requireSaneSize(plan);
    Seats<CheckedSeat> stored = known == null ? seatsOf(id) : null;
    Seats<CheckedSeat> ofParent =
        parent == null || needsRoster(parent.plan()) ? Seats.empty() : parent.seats();
    Seats<CheckedSeat> seats =
        stored != null
            ? stored
            : apply(
                assignment,
                plan,
                known,
                known == null
                    ? ofParent
                    : parent == null ? known.seats() : catchUp(known, ofParent));
    if (stored == null && (known != null || !seats.isEmpty())) {
      inherited.put(id, ofParent);
    }
    if (known == null
        ? seats.isEmpty()
        : seats.size() == known.seats().size() && seats.without(known.seats()).isEmpty()) {
      return;
    }
    HeldPlan held = known == null ? delivery.hold(id, plan) : known;
    held.setSeats(seats);
    if (stored == null) {
      keep(id, held, seats, received);
    } else {
      hold(id, held);
    }
  }

  /**
   * A plan's seats, with what has changed in its parent's since it took them over. That happens
   * when one partition is read ahead of another.
   */
  private Seats<CheckedSeat> catchUp(HeldPlan plan, Seats<CheckedSeat> ofParent) {
    Seats<CheckedSeat> earlier = inherited.getOrDefault(plan.id(), ofParent);
    Predicate<CheckedSeat> untouched =
        seat -> Objects.equals(plan.seats().find(seat.index()), earlier.find(seat.index()));
    return change(
        plan.plan(),
        plan,
        plan.seats(),
        earlier.without(ofParent).stream().filter(untouched).map(CheckedSeat::index).toList(),
        ofParent.without(earlier).stream().filter(untouched).toList());
  }

  private Seats<CheckedSeat> apply(
      Broadcast.Assignment assignment,
      Plan plan,
      @Nullable HeldPlan known,
      Seats<CheckedSeat> before) {
    HeldPlan parent = find(plan.parent());
    // Another partition's message may have given the seat to another of the host's parties.
    List<Integer> exits =
        assignment.exits().stream()
            .filter(
                seat ->
                    parent != null && Objects.equals(parent.seats().find(seat), before.find(seat)))
            .collect(Collectors.toCollection(ArrayList::new));
    List<CheckedSeat> joins = new ArrayList<>();
    for (Broadcast.RosterMember member : assignment.members()) {
      HostedParty party = owners.parties().find(member.party());
      if (party == null) {
        exits.add(member.member());
      } else {
        joins.add(
            CheckedSeat.assigned(
                member.member(),
                member.stream(),
                member.counted(),
                member.owner(),
                party.publicKeys()));
      }
    }
    return change(plan, known, before, exits, joins);
  }

  /**
   * A party keeps its seats once it has been asked. A stored request names only a seat, so after a
   * restart one stream's seals would pass for another's.
   */
  private static Seats<CheckedSeat> change(
      Plan plan,
      @Nullable HeldPlan known,
      Seats<CheckedSeat> before,
      List<Integer> exits,
      List<CheckedSeat> joins) {
    IntPredicate free =
        index -> {
          CheckedSeat seat = before.find(index);
          Participant holder =
              seat == null || known == null ? null : known.participant(seat.party().id());
          return index >= 0 && index < plan.seats() && (holder == null || !holder.wasAsked());
        };
    return before.with(
        plan.seats(),
        exits.stream().filter(free::test).toList(),
        joins.stream().filter(seat -> free.test(seat.index())).toList());
  }

  private static void list(Map<String, Set<HeldPlan>> index, String key, HeldPlan plan) {
    index.computeIfAbsent(key, unused -> new LinkedHashSet<>(2)).add(plan);
  }

  private static void unlist(Map<String, Set<HeldPlan>> index, String key, HeldPlan plan) {
    index.computeIfPresent(
        key,
        (same, plans) -> {
          plans.remove(plan);
          return plans.isEmpty() ? null : plans;
        });
  }
}
