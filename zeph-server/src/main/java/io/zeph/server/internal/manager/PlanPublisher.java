package io.zeph.server.internal.manager;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Hashes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.query.internal.sql.BoundQuery;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.catalog.CatalogStream;
import io.zeph.server.internal.message.Generation;
import io.zeph.server.internal.message.PlanMember;
import io.zeph.server.internal.message.PlanMembers;
import io.zeph.server.internal.message.ReportingDevice;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.message.ToCoordinator;
import io.zeph.server.internal.planner.Candidate;
import io.zeph.server.internal.planner.Group;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Sends a group's plan and roster to all who need them. */
final class PlanPublisher {
  private static final int CERTIFICATE_BYTES_PER_CHUNK = 500_000;

  /** A plan that lacks only its place in time. */
  record Draft(
      CatalogEntry.Query query, BoundQuery bound, String route, Group group, String schemaYaml) {

    /** Changes with anything that a party would need a new generation for. */
    Bytes digest() {
      List<byte[]> parts = new ArrayList<>();
      group
          .labels()
          .forEach((name, value) -> parts.add(Hashes.frame(name, Bytes.utf8(value).toArray())));
      parts.add(
          Bytes.utf8(
                  "%s %d %d %s %s"
                      .formatted(
                          group.protocol(),
                          group.floor(),
                          group.colluders(),
                          group.distortions(),
                          group.emptyReason()))
              .toArray());
      // Plans of 0.1.0 have no words for cells, so this also replaces those that need some.
      group
          .cells(bound)
          .ifPresent(words -> parts.add(Bytes.utf8("cells " + words.threshold()).toArray()));
      group.trustees().forEach(trustee -> parts.add(trustee.certificate().toArray()));
      for (Candidate member : group.roster()) {
        Candidate.Reporter reporter = member.reporter();
        if (reporter != null) {
          parts.add(reporter.receipt().registration().toArray());
        }
        parts.add(
            Hashes.frame(
                member.listing().stream(),
                member.listing().owner().serial().toByteArray(),
                member.listing().controller().toArray(),
                new byte[] {(byte) (member.demands().counted() ? 1 : 0)}));
      }
      return Hashes.sha256("zeph/v1/group-digest", parts.toArray(byte[][]::new));
    }
  }

  private final ServiceContext service;
  private final ServerOutbox outbox;

  PlanPublisher(ServiceContext service, ServerOutbox outbox) {
    this.service = service;
    this.outbox = outbox;
  }

  /** Returns the plan's id. */
  Bytes publish(Draft draft, long generation, long fromMillis) {
    List<RosterEntry> entries = new ArrayList<>();
    List<PlanMember> seats = new ArrayList<>();
    List<Bytes> leaves = new ArrayList<>();
    for (Candidate member : draft.group().roster()) {
      CatalogStream listing = member.listing();
      Identity owner = listing.owner();
      boolean counted = member.demands().counted();
      Candidate.Reporter reporter = member.reporter();
      RosterEntry entry =
          new RosterEntry(
              listing.stream(),
              owner.certificate(),
              counted,
              reporter == null ? null : reporter.device(),
              reporter == null ? null : reporter.consent());
      entries.add(entry);
      leaves.add(entry.leaf(owner.name(), listing.controller()));
      seats.add(
          new PlanMember(
              seats.size(),
              listing.stream(),
              owner.name(),
              listing.controller(),
              owner.keys(),
              counted,
              reporter == null ? null : seated(reporter),
              counted || !member.demands().exclusive().isEmpty()));
    }
    Plan plan = planOf(draft, generation, fromMillis, Hashes.merkleRoot(leaves));
    Generation message =
        new Generation(
            plan.id(),
            plan,
            draft.query().source(),
            draft.group().labels(),
            draft.group().emptyReason());
    toParties(message, entries, seats);
    outbox.toShards(message, seats);
    PlanMembers.chunks(message, seats).forEach(chunk -> outbox.toCoordinator(plan.route(), chunk));
    outbox.toCoordinator(plan.route(), message);
    return message.id();
  }

  private static ReportingDevice seated(Candidate.Reporter reporter) {
    KeyReceipt receipt = reporter.receipt();
    Consent consent = reporter.consent();
    return new ReportingDevice(
        reporter.epoch(),
        receipt.commitment(),
        receipt.offset(),
        receipt.registration(),
        consent == null ? Bytes.EMPTY : consent.id(receipt.registration(), receipt.lightServer()));
  }

  private Plan planOf(Draft draft, long generation, long fromMillis, Bytes rosterRoot) {
    Group group = draft.group();
    Supplier<Committee> committee =
        () ->
            new Committee(
                group.trustees().stream().map(Identity::certificate).toList(),
                group.countedOwners(),
                Sensitivity.ofRows(draft.bound().outputMap()));
    ProtocolSetup setup =
        switch (group.protocol()) {
          case PAIRWISE -> ProtocolSetup.PAIRWISE;
          case TRUSTEES -> new ProtocolSetup.Trustees(committee.get());
          case TWO_SERVER -> new ProtocolSetup.TwoServer(committee.get(), draft.schemaYaml());
        };
    return new Plan(
        service.topics().deployment(),
        service.name(),
        draft.query().name(),
        draft.route(),
        generation,
        setup,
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
        group.cells(draft.bound()).orElse(null));
  }

  private void toParties(Generation generation, List<RosterEntry> entries, List<PlanMember> seats) {
    if (seats.isEmpty()) {
      return;
    }
    Bytes plan = Bytes.of(Plan.FORMAT.encode(generation.plan()));
    List<Broadcast> roster = withRoster(generation.id(), plan, entries);
    Set<Integer> partitions = new TreeSet<>();
    seats.forEach(seat -> partitions.add(service.partitions().ofController(seat.controller())));
    for (int number = 0; number < roster.size(); number++) {
      byte[] message = Broadcast.FORMAT.encode(roster.get(number));
      if (generation.plan().setup().thirdParties().isEmpty()) {
        partitions.forEach(partition -> outbox.toController(partition, message));
      } else {
        outbox.toTrustees(message);
      }
      outbox.toCoordinator(
          generation.plan().route(),
          new ToCoordinator.PlanMessage(generation.id(), number, Bytes.of(message)));
    }
    if (generation.plan().protocol() == Protocol.TRUSTEES) {
      outbox.seat(plan, seats);
    }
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
