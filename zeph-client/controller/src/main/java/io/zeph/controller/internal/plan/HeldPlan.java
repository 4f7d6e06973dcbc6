package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.budget.ReleasePurpose;
import io.zeph.controller.internal.owner.HostedParty;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.party.internal.plan.CheckedSeat;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Disclosure;
import io.zeph.shared.internal.plan.HolderBit;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.schema.Schema;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A signed plan, read once for all the parties of a host. Each protocol has a subclass, which
 * answers what {@link PolicyEnforcer} needs to know of the roster and of third parties.
 */
public abstract class HeldPlan {
  protected final PartyContext context;
  protected final OwnerStore owners;
  private final Bytes id;
  private final Plan plan;
  private final ReleasePurpose.Series series;
  private final @Nullable Refusal fault;
  private final Map<Bytes, Participant> participants = new LinkedHashMap<>();
  private Seats<CheckedSeat> seats = Seats.empty();
  private int numbered;
  private final int outputWidth;
  private @Nullable Window covered;
  private final IdentityHashMap<Schema, OpenedColumns> columns = new IdentityHashMap<>();
  private final IdentityHashMap<Schema, Checked<OutputMap>> maps = new IdentityHashMap<>();
  private final IdentityHashMap<Schema, List<HolderBit>> holderBits = new IdentityHashMap<>();

  /** What {@link PolicyEnforcer} has found for streams that are alike. */
  final Map<PolicyEnforcer.Likeness, Checked<ReleaseTerms.Shared>> verdicts = new HashMap<>();

  /**
   * @param fault why no stream can take part, or null
   */
  protected HeldPlan(
      PartyContext context, OwnerStore owners, Bytes id, Plan plan, @Nullable Refusal fault) {
    this.owners = owners;
    this.context = context;
    this.id = id;
    this.plan = plan;
    this.series = ReleasePurpose.Series.of(plan);
    this.fault = fault;
    this.outputWidth = plan.outputWidth();
  }

  /** The distinct owners on the roster who count towards the floor. */
  protected abstract int countedOwners();

  /** False if the roster lists a member under another owner's name. */
  protected abstract boolean isListedForItsOwner(LocalMember member);

  protected abstract boolean ownerHasOtherStreams(LocalMember member);

  /** What the trustees' certificates claim. Empty if the protocol has no trustees. */
  public abstract Optional<List<String>> trusteeNames();

  /** Whether the issuer vouches for every trustee now. */
  protected abstract boolean trusteesAreCertified();

  /** Whether what the plan tells third parties about its output is true. */
  protected abstract boolean describes(OutputMap map);

  /** The answer to a request for a seat that does not name the addressed party. */
  public abstract Refusal refusalOfUnknownMember();

  /** Does slow work for a new plan ahead of its first window, in the background. */
  public void prepare(@Nullable HeldPlan parent) {}

  /** Drops the keys that were kept for a participant. */
  protected void release(Participant participant) {}

  public final Bytes id() {
    return id;
  }

  public final Plan plan() {
    return plan;
  }

  public final int outputWidth() {
    return outputWidth;
  }

  public final ReleasePurpose.Series series() {
    return series;
  }

  /** Whether it adds up many streams, and not one by itself. */
  public final boolean isOfPopulation() {
    return plan.disclosure().scope() == Disclosure.Scope.POPULATION;
  }

  public final @Nullable Participant participant(Bytes party) {
    return participants.get(party);
  }

  /** Under some protocols only those of the host's own parties. */
  public final Seats<CheckedSeat> seats() {
    return seats;
  }

  /** As a version of the schema has them, once {@link #map} has accepted that. */
  public final List<HolderBit> holderBits(Schema schema) {
    return holderBits.getOrDefault(schema, List.of());
  }

  public final Collection<Participant> participants() {
    return participants.values();
  }

  /** Why no stream can take part, or null. */
  protected final @Nullable Refusal fault() {
    return fault;
  }

  /** Finds the host's parties among the seats. */
  final void setSeats(Seats<CheckedSeat> roster) {
    seats = roster;
    Map<PublicKeys, IntStream.Builder> byParty = new LinkedHashMap<>();
    // Most seats share the object of their party's keys, which is quicker to find.
    IdentityHashMap<PublicKeys, IntStream.Builder> known = new IdentityHashMap<>();
    Function<PublicKeys, IntStream.Builder> seatsOf =
        party -> byParty.computeIfAbsent(party, unused -> IntStream.builder());
    roster.forEach(seat -> known.computeIfAbsent(seat.party(), seatsOf).add(seat.index()));
    participants.values().forEach(participant -> participant.setSeats(new int[0]));
    byParty.forEach(
        (keys, indexes) -> {
          HostedParty party = owners.parties().find(keys.id());
          if (party != null) {
            participants
                .computeIfAbsent(party.id(), unused -> new Participant(this, party, numbered++))
                .setSeats(indexes.build().toArray());
          }
        });
  }

  /** The output map as one version of a schema reads it, with the counts of its cells. */
  final Checked<OutputMap> map(Schema schema) {
    return maps.computeIfAbsent(schema, this::resolve);
  }

  /** For a version of the schema that {@link #map} has accepted. */
  final OpenedColumns columns(Schema schema) {
    return columns.computeIfAbsent(
        schema, same -> new OpenedColumns(schema, map(schema).value().columns()));
  }

  /**
   * Whether it is one of the plan's windows. The calendar is slow, so the last that was is kept.
   */
  final boolean covers(Window window) {
    boolean covers =
        window.equals(covered) || (window.start() < TimeBounds.END_OF_TIME && plan.covers(window));
    if (covers) {
      covered = window;
    }
    return covers;
  }

  final boolean hasParticipants() {
    return !participants.isEmpty();
  }

  final void remove(Participant participant) {
    participants.remove(participant.party().id());
    release(participant);
  }

  final void close() {
    participants.values().forEach(this::release);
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
    if (!describes(map.value())) {
      return Checked.refuse(Refusal.INVALID_PLAN);
    }
    return Sensitivity.overflow(map.value(), plan.rosterSize(), plan.distortions()).isPresent()
        ? Checked.refuse(Refusal.COULD_OVERFLOW)
        : map;
  }
}
