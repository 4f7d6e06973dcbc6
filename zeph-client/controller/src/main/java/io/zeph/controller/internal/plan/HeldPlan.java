package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.HolderBit;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.schema.Schema;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A signed plan, read once for all the controllers of a host. A pairwise one has its whole roster.
 */
public final class HeldPlan {
  private final Bytes id;
  private final Plan plan;
  private final PartyContext context;
  private final @Nullable PlanRoster roster;
  private final List<Identity> trustees;
  private final ReleasePurpose.Series series;
  private final @Nullable Refusal fault;
  private final Map<Bytes, Participant> participants = new LinkedHashMap<>();
  private final IdentityHashMap<Schema, Checked<OutputMap>> maps = new IdentityHashMap<>();
  private final IdentityHashMap<Schema, List<HolderBit>> holderBits = new IdentityHashMap<>();
  private final Map<Integer, Integer> graphBits = new HashMap<>();

  HeldPlan(Bytes id, Plan plan, @Nullable PlanRoster roster, PartyContext context) {
    this.id = id;
    this.plan = plan;
    this.context = context;
    this.roster = roster;
    this.trustees = plan.setup().thirdParties().map(Committee::claimedTrustees).orElse(List.of());
    this.series = ReleasePurpose.Series.of(plan);
    this.fault = fault(plan, roster, context);
  }

  private static @Nullable Refusal fault(
      Plan plan, @Nullable PlanRoster roster, PartyContext context) {
    Refusal fault = context.faultOf(plan);
    if (fault != null || roster == null) {
      return fault;
    }
    if (plan.deltaExponent() < context.settings().leastDeltaExponent()) {
      return Refusal.DELTA_TOO_LARGE;
    }
    // A stream that is listed twice would weigh double, which the noise does not allow for.
    return roster.repeatsStream() ? Refusal.INVALID_ROSTER : null;
  }

  public Bytes id() {
    return id;
  }

  public Plan plan() {
    return plan;
  }

  /** Of a pairwise plan only. */
  public PlanRoster roster() {
    return Objects.requireNonNull(roster);
  }

  public boolean hasTrustees() {
    return plan.setup().thirdParties().isPresent();
  }

  /** What the trustees' certificates claim. They are verified for each window. */
  public List<Identity> trustees() {
    return trustees;
  }

  int countedOwners() {
    return plan.setup()
        .thirdParties()
        .map(Committee::countedOwners)
        .orElseGet(() -> roster().countedOwners());
  }

  /** Gives an owner a seat, and tells whether it is a new one. */
  boolean seat(HostedOwner owner, int member, RosterEntry entry) {
    return participants
        .computeIfAbsent(
            owner.id(), key -> new Participant(this, owner, owner.channel(context.service(), id)))
        .addSeat(member, entry);
  }

  public ReleasePurpose.Series series() {
    return series;
  }

  public boolean isMasked() {
    return plan.disclosure().scope() == Disclosure.Scope.POPULATION;
  }

  public @Nullable Participant participant(Bytes controller) {
    return participants.get(controller);
  }

  /** The sparseness of the masking graphs for so many honest controllers. */
  public int graphBits(int honestControllers) {
    return graphBits.computeIfAbsent(
        honestControllers, g -> GraphSize.bits(g, plan.deltaExponent()));
  }

  /** Agrees on keys with all peers, which is by far the slowest step, on all processors. */
  public void prepareMasks() {
    if (isMasked() && !hasTrustees() && fault == null) {
      List<Participant> lacking =
          participants.values().stream().filter(Participant::lacksMasker).toList();
      lacking.parallelStream().forEach(Participant::masker);
    }
  }

  /** Why no stream can take part, if none can. */
  @Nullable Refusal fault() {
    return fault;
  }

  /** As a version of the schema has them, once {@link #map} has accepted that. */
  public List<HolderBit> holderBits(Schema schema) {
    return holderBits.getOrDefault(schema, List.of());
  }

  /** The output map as one version of a schema reads it, with the counts of its cells. */
  Checked<OutputMap> map(Schema schema) {
    return maps.computeIfAbsent(schema, this::resolve);
  }

  boolean hasParticipants() {
    return !participants.isEmpty();
  }

  void remove(HostedOwner owner) {
    Participant participant = participants.remove(owner.id());
    if (participant != null) {
      participant.close();
    }
  }

  void close() {
    participants.values().forEach(Participant::close);
  }

  private Checked<OutputMap> resolve(Schema schema) {
    Checked<OutputMap> map = OutputMap.resolve(plan.disclosure(), schema);
    if (map.isRefused()) {
      return map;
    }
    CellWords words = plan.cells();
    if (words != null) {
      Checked<Cells> cells = Cells.resolve(map.value(), schema, words);
      if (cells.isRefused()) {
        return Checked.refuse(cells.refusal());
      }
      holderBits.put(schema, cells.value().bits());
      map = Checked.accept(cells.value().counted());
    }
    Committee committee = plan.setup().thirdParties().orElse(null);
    if (committee != null && !committee.sensitivities().equals(Sensitivity.ofRows(map.value()))) {
      return Checked.refuse(Refusal.INVALID_PLAN);
    }
    return Sensitivity.overflow(map.value(), plan.rosterSize(), plan.distortions()).isPresent()
        ? Checked.refuse(Refusal.COULD_OVERFLOW)
        : map;
  }
}
