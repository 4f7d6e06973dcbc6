package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.plan.PlanStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The plans that name a controller of this host. */
public final class ControllerPlans extends PlanStore<HeldPlan> {
  private final OwnerStore owners;
  private final ByProtocol<PlanDelivery> deliveries;
  private final List<Bytes> unprepared = new ArrayList<>();

  /** By the stream id that a roster claims, which may be another owner's or nobody's. */
  private final Map<String, Set<LocalMember>> byStream = new HashMap<>();

  private final Map<String, Set<HeldPlan>> byRoute = new HashMap<>();

  public ControllerPlans(
      PartyContext context, OwnerStore owners, ByProtocol<PlanDelivery> deliveries) {
    super(context);
    this.owners = owners;
    this.deliveries = deliveries;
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

  /** Prepares new plans before their first answer, unless they were retired in the same batch. */
  public void prepareNew() {
    unprepared.stream().map(this::find).filter(Objects::nonNull).forEach(HeldPlan::prepare);
    unprepared.clear();
  }

  /** The entries of all plans that list a stream under its owner's controller. */
  public List<LocalMember> membersOf(OwnedStream stream) {
    return byStream.getOrDefault(stream.name(), Set.of()).stream()
        .filter(member -> member.owner().equals(stream.owner()))
        .toList();
  }

  /**
   * Whether a later generation of the plan's group has begun. Only one that names an owner here is
   * known.
   */
  public boolean isSuperseded(Plan plan) {
    return byRoute.getOrDefault(plan.route(), Set.of()).stream()
        .map(HeldPlan::plan)
        .anyMatch(
            other -> other.generation() > plan.generation() && other.fromMillis() <= context.now());
  }

  /** Takes an owner out of all plans, and returns its part in each. */
  public List<Participant> remove(HostedOwner owner) {
    List<Participant> removed = new ArrayList<>();
    for (HeldPlan plan : List.copyOf(all())) {
      Participant participant = plan.participant(owner.id());
      if (participant != null) {
        unlist(participant);
        removed.add(participant);
      }
      plan.remove(owner);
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

  @Override
  protected List<Identity> identify(List<RosterEntry> entries) {
    return entries.stream().map(entry -> read(entry.certificate())).toList();
  }

  @Override
  protected @Nullable HeldPlan adopt(Bytes id, Plan plan, PlanRoster roster) {
    HeldPlan held =
        ((PlanDelivery.WholeRoster) deliveries.of(plan.protocol())).hold(id, plan, roster);
    for (int member = 0; member < roster.size(); member++) {
      HostedOwner owner = owners.withId(roster.controllerId(member));
      if (owner != null) {
        addMember(held, owner, member, roster.entry(member));
      }
    }
    if (!held.hasParticipants()) {
      return null;
    }
    unprepared.add(id);
    return held;
  }

  @Override
  protected void release(HeldPlan plan) {
    plan.participants().forEach(this::unlist);
    byRoute.computeIfPresent(
        plan.plan().route(),
        (route, plans) -> {
          plans.remove(plan);
          return plans.isEmpty() ? null : plans;
        });
    plan.close();
  }

  /** Tells whether the entry is a new one. */
  private boolean addMember(HeldPlan plan, HostedOwner owner, int index, RosterEntry entry) {
    LocalMember member = plan.addMember(owner, index, entry);
    if (member != null) {
      byStream.computeIfAbsent(entry.stream(), unused -> new LinkedHashSet<>(2)).add(member);
      byRoute.computeIfAbsent(plan.plan().route(), unused -> new LinkedHashSet<>(2)).add(plan);
    }
    return member != null;
  }

  private void unlist(Participant participant) {
    for (LocalMember member : participant.members()) {
      byStream.computeIfPresent(
          member.entry().stream(),
          (stream, members) -> {
            members.remove(member);
            return members.isEmpty() ? null : members;
          });
    }
  }

  /**
   * Takes a controller's own entries of a roster, and checks only the service's signature. The
   * trustees check them against the whole roster.
   */
  private void onAssignment(Broadcast.Assignment assignment, byte[] received) {
    if (assignment.members().stream().allMatch(place -> owners.withId(place.controller()) == null)
        || !isSigned(
            Broadcast.Assignment.LABEL, assignment.signedBytes(received), assignment.signature())) {
      return;
    }
    Plan plan = Plan.FORMAT.decode(assignment.plan().toArray());
    Bytes id = Plan.idOf(assignment.plan());
    if (!(deliveries.of(plan.protocol()) instanceof PlanDelivery.OwnEntries delivery)
        || isRetired(id)) {
      return;
    }
    requireSaneSize(plan);
    HeldPlan held = Objects.requireNonNullElseGet(find(id), () -> delivery.hold(id, plan));
    boolean added = false;
    for (Broadcast.RosterMember place : assignment.members()) {
      HostedOwner owner = owners.withId(place.controller());
      if (owner != null && place.member() >= 0 && place.member() < plan.rosterSize()) {
        added |=
            addMember(
                held,
                owner,
                place.member(),
                new RosterEntry(place.stream(), Bytes.EMPTY, place.counted()));
      }
    }
    if (added) {
      keep(id, held, assignment.members().get(0).member(), received);
    }
  }

  /** Verifying is tried first because its result is cached. */
  private Identity read(Bytes certificate) {
    try {
      return context.verify(certificate, Role.OWNER);
    } catch (UntrustedException e) {
      return Trust.parseUnverified(certificate);
    }
  }
}
