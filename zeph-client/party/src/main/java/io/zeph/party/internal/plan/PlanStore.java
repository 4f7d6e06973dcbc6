package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Assembles signed plans from their messages, and keeps those that concern its holder. The ledger
 * holds the messages, and a restart reads them as if they had just come.
 *
 * @param <P> what the holder makes of a plan
 */
public abstract class PlanStore<P> {
  private static final int MAX_INCOMPLETE = 1024;
  private static final int REMEMBERED_RETIRED = 16_384;

  private record Draft(Plan plan, List<RosterEntry> entries) {}

  protected final PartyContext context;
  private final Map<Bytes, P> held = new LinkedHashMap<>();
  private final Map<Bytes, Draft> drafts = new LinkedHashMap<>();
  private final Set<Bytes> retired = new LinkedHashSet<>();
  private boolean loaded;

  protected PlanStore(PartyContext context) {
    this.context = context;
  }

  /** Whether to collect a plan's roster. */
  protected abstract boolean needsRoster(Plan plan);

  /** What each certificate claims, or an {@link IllegalArgumentException}. */
  protected abstract List<Identity> identify(List<RosterEntry> entries);

  /** Takes a signed plan with the roster that it vouches for. Null if it is of no concern. */
  protected abstract @Nullable P adopt(Bytes id, Plan plan, PlanRoster roster);

  protected abstract void release(P plan);

  /** Reads the stored plans. It ends a subclass's constructor. */
  protected final void load() {
    Set<Bytes> stored = new HashSet<>();
    for (Map.Entry<Bytes, byte[]> part :
        context
            .ledger()
            .query(
                "SELECT plan, message FROM plan_part ORDER BY plan, part",
                row -> Map.entry(Bytes.of(row.getBytes(1)), row.getBytes(2)))) {
      stored.add(part.getKey());
      receive(Broadcast.FORMAT.decode(part.getValue()), part.getValue());
    }
    // Plans that a service signed with an earlier key are no longer good.
    stored.stream()
        .filter(id -> !held.containsKey(id) && !drafts.containsKey(id))
        .forEach(this::forget);
    loaded = true;
  }

  /**
   * Takes the messages that plans are made of, and passes over others. Signatures and ids are over
   * the {@code received} bytes, so those are what is checked and stored.
   */
  public void receive(Broadcast message, byte[] received) {
    if (message instanceof Broadcast.SignedPlan plan) {
      onPlan(plan, received);
    } else if (message instanceof Broadcast.RosterChunk chunk) {
      onChunk(chunk, received);
    }
  }

  public @Nullable P find(Bytes id) {
    return held.get(id);
  }

  public Collection<P> all() {
    return Collections.unmodifiableCollection(held.values());
  }

  public boolean isRetired(Bytes id) {
    return retired.contains(id);
  }

  private void onPlan(Broadcast.SignedPlan signed, byte[] received) {
    Plan plan = Plan.FORMAT.decode(signed.plan().toArray());
    Bytes id = Plan.idOf(signed.plan());
    if (!needsRoster(plan)
        || held.containsKey(id)
        || drafts.containsKey(id)
        || retired.contains(id)) {
      return;
    }
    if (!isSigned(Broadcast.SignedPlan.LABEL, signed.plan(), signed.signature())) {
      return;
    }
    requireSaneSize(plan);
    if (drafts.size() == MAX_INCOMPLETE) {
      forget(drafts.keySet().iterator().next());
    }
    drafts.put(id, new Draft(plan, new ArrayList<>()));
    store(id, -1, received);
  }

  /** Each partition carries its own copy of the chunks, so all but the next one are passed over. */
  private void onChunk(Broadcast.RosterChunk chunk, byte[] received) {
    Draft draft = drafts.get(chunk.plan());
    if (draft == null || chunk.first() != draft.entries().size() || chunk.entries().isEmpty()) {
      return;
    }
    if (!isSigned(Broadcast.RosterChunk.LABEL, chunk.signedBytes(received), chunk.signature())) {
      return;
    }
    if (chunk.entries().stream()
        .anyMatch(
            entry ->
                entry.certificate().length() > Trust.MAX_CERTIFICATE_BYTES
                    || !Names.isValid(entry.stream()))) {
      throw new MalformedException("a roster has an impossible entry");
    }
    draft.entries().addAll(chunk.entries());
    if (draft.entries().size() < draft.plan().rosterSize()) {
      store(chunk.plan(), chunk.first(), received);
      return;
    }
    PlanRoster roster = authentic(draft);
    if (roster == null) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      draft.entries().clear();
      context.ledger().update("DELETE FROM plan_part WHERE plan = ? AND part >= 0", chunk.plan());
      return;
    }
    P plan = adopt(chunk.plan(), draft.plan(), roster);
    if (plan == null) {
      forget(chunk.plan());
    } else {
      keep(chunk.plan(), plan, chunk.first(), received);
    }
  }

  /** Holds a plan, and stores the message that completed it or added to it. */
  protected final void keep(Bytes id, P plan, int part, byte[] message) {
    drafts.remove(id);
    if (held.put(id, plan) == null && loaded) {
      context.counters().add(PartyCounters.Event.PLANS_ACCEPTED);
    }
    store(id, part, message);
  }

  protected static void requireSaneSize(Plan plan) {
    if (plan.rosterSize() < 1 || plan.rosterSize() > Plan.MAX_ROSTER) {
      throw new MalformedException("a plan's roster has an impossible size");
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

  private @Nullable PlanRoster authentic(Draft draft) {
    try {
      PlanRoster roster = new PlanRoster(draft.entries(), identify(draft.entries()));
      Plan plan = draft.plan();
      return roster.size() == plan.rosterSize() && roster.root().equals(plan.rosterRoot())
          ? roster
          : null;
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  protected final boolean isSigned(String label, Bytes message, Bytes signature) {
    boolean signed = context.service().keys().verify(label, message, signature);
    if (!signed) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
    }
    return signed;
  }

  private void store(Bytes id, int part, byte[] message) {
    if (loaded) {
      context
          .ledger()
          .update("INSERT OR REPLACE INTO plan_part VALUES (?, ?, ?)", id, part, message);
    }
  }

  protected final void forget(Bytes id) {
    drafts.remove(id);
    P plan = held.remove(id);
    if (plan != null) {
      release(plan);
    }
    context.ledger().update("DELETE FROM plan_part WHERE plan = ?", id);
  }

  public void close() {
    held.values().forEach(this::release);
  }
}
