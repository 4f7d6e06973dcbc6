package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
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
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Sends a group's plan and roster to all who need them. */
final class PlanPublisher {
  private static final int CERTIFICATE_BYTES_PER_CHUNK = 500_000;

  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final Function<Protocol, ManagerProtocol> protocols;

  PlanPublisher(
      ServiceContext service, ServerOutbox outbox, Function<Protocol, ManagerProtocol> protocols) {
    this.protocols = protocols;
    this.service = service;
    this.outbox = outbox;
  }

  /** Returns the plan's id. */
  Bytes publish(PlanDraft draft, long generation, long fromMillis) {
    Generation message = distribute(draft, generation, fromMillis);
    outbox.toCoordinator(draft.route(), message);
    return message.id();
  }

  void publishRepair(PlanDraft draft, Repair repair) {
    // Parties never take a retired plan again, so two like repairs must differ in their number.
    long generation = -1 - outbox.sent();
    Generation message = distribute(draft, generation, repair.period().fromMillis());
    outbox.toCoordinator(draft.route(), new ToCoordinator.RepairPlan(repair, message));
  }

  /** Sends everything but the message that starts the plan at its coordinator. */
  private Generation distribute(PlanDraft draft, long generation, long fromMillis) {
    List<RosterEntry> entries = new ArrayList<>();
    List<PlanMember> members = new ArrayList<>();
    List<Bytes> leaves = new ArrayList<>();
    for (Candidate member : draft.group().roster()) {
      CatalogStream stream = member.stream();
      Identity owner = stream.owner();
      boolean counted = member.demands().counted();
      RosterEntry entry =
          member.contribution().rosterEntry(stream.id(), owner.certificate(), counted);
      entries.add(entry);
      leaves.add(entry.leaf(owner.name(), stream.controller()));
      members.add(
          new PlanMember(
              members.size(),
              stream.id(),
              owner.name(),
              stream.controller(),
              owner.keys(),
              counted,
              member.contribution().reportingDevice().orElse(null),
              counted || draft.bound().outputMap().sources().size() > 1));
    }
    Plan plan = planOf(draft, generation, fromMillis, Hashes.merkleRoot(leaves));
    Generation message =
        new Generation(
            plan.id(),
            plan,
            draft.query().source(),
            draft.group().labels(),
            draft.group().emptyReason());
    toParties(message, entries, members);
    outbox.toShards(message, members);
    PlanMembers.chunks(message, members)
        .forEach(chunk -> outbox.toCoordinator(plan.route(), chunk));
    return message;
  }

  private Plan planOf(PlanDraft draft, long generation, long fromMillis, Bytes rosterRoot) {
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
        Math.min(draft.bound().lateMillis(), service.timing().maxLatePeriod().toMillis()));
  }

  private void toParties(
      Generation generation, List<RosterEntry> entries, List<PlanMember> members) {
    if (members.isEmpty()) {
      return;
    }
    Bytes plan = Bytes.of(Plan.FORMAT.encode(generation.plan()));
    List<Broadcast> roster = withRoster(generation.id(), plan, entries);
    ManagerProtocol protocol = protocols.apply(generation.plan().protocol());
    Consumer<byte[]> readers = protocol.rosterReaders(members);
    for (int number = 0; number < roster.size(); number++) {
      byte[] message = Broadcast.FORMAT.encode(roster.get(number));
      readers.accept(message);
      outbox.toCoordinator(
          generation.plan().route(),
          new ToCoordinator.PlanMessage(generation.id(), number, Bytes.of(message)));
    }
    protocol.afterRoster(plan, members);
  }

  private List<Broadcast> withRoster(Bytes id, Bytes plan, List<RosterEntry> entries) {
    List<Broadcast> messages = new ArrayList<>();
    messages.add(
        new Broadcast.SignedPlan(plan, service.keys().sign(Broadcast.SignedPlan.LABEL, plan)));
    for (int first = 0, end = 0; first < entries.size(); first = end) {
      for (int bytes = 0; end < entries.size() && bytes < CERTIFICATE_BYTES_PER_CHUNK; end++) {
        RosterEntry entry = entries.get(end);
        Registrant device = entry.device();
        Consent consent = entry.consent();
        bytes +=
            entry.certificate().length()
                + 3 * entry.stream().length()
                + (device == null ? 0 : device.terms().encodedLength())
                + (consent == null ? 0 : consent.size());
      }
      messages.add(
          Broadcast.RosterChunk.signed(id, first, entries.subList(first, end), service.keys()));
    }
    return messages;
  }
}
