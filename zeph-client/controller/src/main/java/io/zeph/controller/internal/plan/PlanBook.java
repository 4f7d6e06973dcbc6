package io.zeph.controller.internal.plan;

import io.zeph.controller.internal.Context;
import io.zeph.controller.internal.Counters;
import io.zeph.controller.internal.owner.Owner;
import io.zeph.controller.internal.owner.Owners;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.RosterEntry;
import io.zeph.shared.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Assembles signed plans from their messages, and keeps those that name a controller of this host.
 * The ledger holds the messages, and a restart reads them as if they had just come.
 */
public final class PlanBook {
  private static final int MAX_INCOMPLETE = 1024;
  private static final int REMEMBERED_RETIRED = 16_384;

  private record Draft(Plan plan, List<RosterEntry> entries) {}

  private final Context context;
  private final Owners owners;
  private final Map<Bytes, HeldPlan> held = new LinkedHashMap<>();
  private final Map<Bytes, Draft> drafts = new LinkedHashMap<>();
  private final Set<Bytes> retired = new LinkedHashSet<>();
  private final List<Bytes> unprepared = new ArrayList<>();
  private final boolean loaded;

  public PlanBook(Context context, Owners owners) {
    this.context = context;
    this.owners = owners;
    Set<Bytes> stored = new HashSet<>();
    for (Map.Entry<Bytes, Broadcast> part :
        context
            .ledger()
            .query(
                "SELECT plan, message FROM plan_part ORDER BY plan, part",
                row ->
                    Map.entry(
                        Bytes.of(row.getBytes(1)), Broadcast.FORMAT.decode(row.getBytes(2))))) {
      stored.add(part.getKey());
      if (part.getValue() instanceof Broadcast.SignedPlan plan) {
        onPlan(plan);
      } else if (part.getValue() instanceof Broadcast.RosterChunk chunk) {
        onChunk(chunk);
      }
    }
    // Plans that a service signed with an earlier key are no longer good.
    stored.stream()
        .filter(id -> !held.containsKey(id) && !drafts.containsKey(id))
        .forEach(this::forget);
    loaded = true;
  }

  public @Nullable HeldPlan find(Bytes id) {
    return held.get(id);
  }

  public Collection<HeldPlan> all() {
    return Collections.unmodifiableCollection(held.values());
  }

  public boolean isRetired(Bytes id) {
    return retired.contains(id);
  }

  public void onPlan(Broadcast.SignedPlan signed) {
    Plan plan = Plan.FORMAT.decode(signed.plan().toArray());
    Bytes id = plan.id();
    if (held.containsKey(id) || drafts.containsKey(id) || retired.contains(id)) {
      return;
    }
    if (!isSigned(Broadcast.SignedPlan.LABEL, signed.plan(), signed.signature())) {
      return;
    }
    if (plan.rosterSize() < 1 || plan.rosterSize() > Plan.MAX_ROSTER) {
      throw new MalformedException("a plan's roster has an impossible size");
    }
    if (drafts.size() == MAX_INCOMPLETE) {
      forget(drafts.keySet().iterator().next());
    }
    drafts.put(id, new Draft(plan, new ArrayList<>()));
    store(id, -1, signed);
  }

  /** Each partition carries its own copy of the chunks, so all but the next one are passed over. */
  public void onChunk(Broadcast.RosterChunk chunk) {
    Draft draft = drafts.get(chunk.plan());
    if (draft == null || chunk.first() != draft.entries().size() || chunk.entries().isEmpty()) {
      return;
    }
    draft.entries().addAll(chunk.entries());
    if (draft.entries().size() < draft.plan().rosterSize()) {
      store(chunk.plan(), chunk.first(), chunk);
      return;
    }
    Roster roster = authentic(draft);
    if (roster == null) {
      context.counters().add(Counters.Event.MESSAGES_FORGED);
      draft.entries().clear();
      context.ledger().update("DELETE FROM plan_part WHERE plan = ? AND part >= 0", chunk.plan());
      return;
    }
    HeldPlan plan = new HeldPlan(chunk.plan(), draft.plan(), roster, context, owners);
    if (!plan.hasParticipants()) {
      forget(plan.id());
      return;
    }
    drafts.remove(plan.id());
    held.put(plan.id(), plan);
    unprepared.add(plan.id());
    store(plan.id(), chunk.first(), chunk);
    if (loaded) {
      context.counters().add(Counters.Event.PLANS_ACCEPTED);
    }
  }

  /** Drops a plan, and tells whether the service really said so and the plan was held. */
  public boolean onRetire(Broadcast.Retire retire) {
    Bytes id = retire.plan();
    boolean known = held.containsKey(id) || drafts.containsKey(id);
    if (!known || !isSigned(Broadcast.Retire.LABEL, id, retire.signature())) {
      return false;
    }
    forget(id);
    retired.add(id);
    if (retired.size() > REMEMBERED_RETIRED) {
      retired.remove(retired.iterator().next());
    }
    return true;
  }

  /** Readies the masks of new plans before their first READY, unless they were retired at once. */
  public void prepareMasks() {
    unprepared.stream().map(held::get).filter(Objects::nonNull).forEach(HeldPlan::prepareMasks);
    unprepared.clear();
  }

  public void remove(Owner owner) {
    for (HeldPlan plan : List.copyOf(held.values())) {
      plan.remove(owner);
      if (!plan.hasParticipants()) {
        forget(plan.id());
      }
    }
  }

  public void close() {
    held.values().forEach(HeldPlan::close);
  }

  private @Nullable Roster authentic(Draft draft) {
    try {
      Roster roster = new Roster(draft.entries(), context);
      Plan plan = draft.plan();
      return roster.size() == plan.rosterSize() && roster.root().equals(plan.rosterRoot())
          ? roster
          : null;
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private boolean isSigned(String label, Bytes message, Bytes signature) {
    boolean signed = context.service().keys().verify(label, message, signature);
    if (!signed) {
      context.counters().add(Counters.Event.MESSAGES_FORGED);
    }
    return signed;
  }

  private void store(Bytes id, int part, Broadcast message) {
    if (loaded) {
      context
          .ledger()
          .update(
              "INSERT OR REPLACE INTO plan_part VALUES (?, ?, ?)",
              id,
              part,
              Broadcast.FORMAT.encode(message));
    }
  }

  private void forget(Bytes id) {
    drafts.remove(id);
    HeldPlan plan = held.remove(id);
    if (plan != null) {
      plan.close();
    }
    context.ledger().update("DELETE FROM plan_part WHERE plan = ?", id);
  }
}
