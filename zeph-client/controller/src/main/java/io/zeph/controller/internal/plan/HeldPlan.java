package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.Context;
import io.zeph.controller.internal.owner.Owner;
import io.zeph.controller.internal.owner.Owners;
import io.zeph.controller.internal.spend.Purpose;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Disclosure;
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
import org.jspecify.annotations.Nullable;

/** A signed plan with its whole roster, read once for all the controllers of a host. */
public final class HeldPlan {
  private final Bytes id;
  private final Plan plan;
  private final Roster roster;
  private final Purpose.Series series;
  private final @Nullable Refusal fault;
  private final Map<Bytes, Participant> participants = new LinkedHashMap<>();
  private final IdentityHashMap<Schema, Checked<OutputMap>> maps = new IdentityHashMap<>();
  private final Map<Integer, Integer> graphBits = new HashMap<>();

  HeldPlan(Bytes id, Plan plan, Roster roster, Context context, Owners owners) {
    this.id = id;
    this.plan = plan;
    this.roster = roster;
    this.series = Purpose.Series.of(plan);
    this.fault = fault(plan, roster, context);
    for (int member = 0; member < roster.size(); member++) {
      Owner owner = owners.withId(roster.controllerId(member));
      if (owner != null) {
        participants
            .computeIfAbsent(
                owner.id(),
                key -> new Participant(this, owner, owner.channel(context.service(), id)))
            .addSeat(member);
      }
    }
  }

  private static @Nullable Refusal fault(Plan plan, Roster roster, Context context) {
    if (!plan.service().equals(context.service().name())) {
      return Refusal.WRONG_SERVICE;
    }
    boolean single = plan.disclosure().scope() != Disclosure.Scope.POPULATION;
    if (!plan.deployment().equals(context.settings().topics().deployment())
        || plan.floor() < 0
        || plan.colluders() < 0
        || (single && roster.size() != 1)) {
      return Refusal.INVALID_PLAN;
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

  public Roster roster() {
    return roster;
  }

  public Purpose.Series series() {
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
    if (isMasked() && fault == null) {
      List<Participant> lacking =
          participants.values().stream().filter(Participant::lacksMasker).toList();
      lacking.parallelStream().forEach(Participant::masker);
    }
  }

  /** Why no stream can take part, if none can. */
  @Nullable Refusal fault() {
    return fault;
  }

  /** The output map as one version of a schema reads it. */
  Checked<OutputMap> map(Schema schema) {
    return maps.computeIfAbsent(schema, this::resolve);
  }

  boolean hasParticipants() {
    return !participants.isEmpty();
  }

  void remove(Owner owner) {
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
    boolean overflows =
        !map.isRefused()
            && Sensitivity.overflow(map.value(), roster.size(), plan.distortions()).isPresent();
    return overflows ? Checked.refuse(Refusal.COULD_OVERFLOW) : map;
  }
}
