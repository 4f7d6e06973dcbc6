package io.zeph.party.internal.plan;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.roster.Seats;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.MalformedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Assembles signed plans from their messages, and keeps those that concern its holder. A roster
 * comes whole, or as a difference from its parent's. Its signatures are checked, and its keys
 * agreed on, in the background. Messages about the plan are {@linkplain #park parked} meanwhile.
 *
 * @param <P> what the holder makes of a plan
 */
public abstract class PlanStore<P> {
  private static final int MAX_INCOMPLETE = 1024;
  private static final int REMEMBERED_RETIRED = 16_384;

  /** Fewer entries than this are checked sooner than other rosters are searched for them. */
  private static final int LEAST_TO_SEARCH = 2000;

  /** The number under which the ledger has a plan itself, ahead of its roster's pieces. */
  private static final int PLAN_PART = -1;

  /**
   * What the check of a roster has found.
   *
   * @param seats null if the roster is not the one that the plan vouches for
   * @param held null if the plan is of no concern
   */
  record Outcome<P>(@Nullable Seats<CheckedSeat> seats, @Nullable P held) {}

  protected final PartyContext context;
  private final Map<Bytes, P> held = new LinkedHashMap<>();
  private final Map<Bytes, PendingPlan<P>> pending = new LinkedHashMap<>();
  private final Map<String, Bytes> newestByRoute = new HashMap<>();
  private final Set<Bytes> retired = new LinkedHashSet<>();
  private final RosterStore rosters;
  private final ParkedMessages parked;
  private final List<byte[]> unparked = new ArrayList<>();
  private boolean loaded;
  private volatile boolean closed;

  protected PlanStore(PartyContext context) {
    this.context = context;
    rosters = new RosterStore(context);
    parked = new ParkedMessages(context.ledger());
  }

  /** Whether to collect a plan's roster. */
  protected abstract boolean needsRoster(Plan plan);

  /**
   * Whether a plan is taken on by the thread that answers windows, since it needs no slow work or
   * needs the ledger.
   */
  protected abstract boolean isAdoptedAtOnce(Plan plan);

  /** Whether an entry makes its roster worth checking. It runs in the background. */
  protected abstract boolean concerns(RosterEntry entry);

  /**
   * Takes a signed plan with the roster that it vouches for, and does the slow work for its
   * windows. It runs in the background.
   *
   * @param parent what was made of the plan's parent, whose keys may serve again
   * @return null if the plan is of no concern
   */
  protected abstract @Nullable P adopt(Bytes id, Plan plan, PlanRoster roster, @Nullable P parent);

  /** The plan is held from now on. */
  protected abstract void install(P plan);

  protected abstract void release(P plan);

  /** Reads the stored plans. It ends a subclass's constructor. */
  protected final void load() {
    Set<Bytes> stored = new HashSet<>();
    for (Map.Entry<Bytes, byte[]> part :
        context
            .ledger()
            .query(
                "SELECT plan, message FROM plan_part ORDER BY rowid",
                row -> Map.entry(Bytes.of(row.getBytes(1)), row.getBytes(2)))) {
      stored.add(part.getKey());
      receive(Broadcast.FORMAT.decode(part.getValue()), part.getValue());
    }
    // Plans that a service signed with an earlier key are no longer good.
    stored.stream()
        .filter(id -> !held.containsKey(id) && !pending.containsKey(id))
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

  /** Whether the service has signed the plan, and its roster is still arriving or being checked. */
  public boolean isPending(Bytes id) {
    return pending.containsKey(id) && !retired.contains(id);
  }

  /** Whether a pending plan's roster will not come unless it is asked for. */
  public boolean lacksRoster(Bytes id) {
    PendingPlan<P> plan = pending.get(id);
    return plan != null
        && (plan.lacksChunks(context.now())
            || (plan.byDifference && lacksRoster(plan.plan.parent())));
  }

  /** Keeps a message about a pending plan, until {@link #takeUnparked} returns it. */
  public void park(Bytes plan, byte[] message) {
    parked.add(plan, message);
  }

  /** Takes on the plans whose checks have ended. */
  public void concludeChecks() {
    List.copyOf(pending.values()).forEach(this::advance);
  }

  /**
   * The messages whose plans are no longer pending, to be received before any later one. They have
   * left the ledger, so the replies to them must go through its outbox.
   */
  public List<byte[]> takeUnparked() {
    List<byte[]> messages = List.copyOf(unparked);
    unparked.clear();
    return messages;
  }

  /** Drops a plan, and tells whether the service really said so and the plan was held. */
  public boolean onRetire(Broadcast.Retire retire) {
    Bytes id = retire.plan();
    boolean known = held.containsKey(id) || pending.containsKey(id);
    if (!known || !isSigned(Broadcast.Retire.LABEL, id, retire.signature())) {
      return false;
    }
    PendingPlan<P> draft = pending.get(id);
    if (draft != null && draft.hasAllChunks() && !childrenOf(id).isEmpty()) {
      // Its check goes on for its children. Else a party whose first check takes longer than a
      // generation lasts would begin again for ever.
      deleteMessages(id);
    } else {
      forget(id);
    }
    retired.add(id);
    if (retired.size() > REMEMBERED_RETIRED) {
      retired.remove(retired.iterator().next());
    }
    return true;
  }

  public void close() {
    closed = true;
    held.values().forEach(this::release);
  }

  /** The seats that are stored for a plan, or null. */
  protected final @Nullable Seats<CheckedSeat> seatsOf(Bytes id) {
    return rosters.find(id);
  }

  /** Holds a plan, and stores its seats with a signed message that has the plan. */
  protected final void keep(
      Bytes id, P plan, Seats<CheckedSeat> seats, byte @Nullable [] signedPlan) {
    context.ledger().update("DELETE FROM plan_part WHERE plan = ? AND part <> ?", id, PLAN_PART);
    if (signedPlan != null) {
      context
          .ledger()
          .update("INSERT OR IGNORE INTO plan_part VALUES (?, ?, ?)", id, PLAN_PART, signedPlan);
    }
    rosters.put(id, seats);
    hold(id, plan);
  }

  /** Holds a plan that is stored already. */
  protected final void hold(Bytes id, P plan) {
    if (held.put(id, plan) == null) {
      install(plan);
      if (loaded) {
        context.counters().add(PartyCounters.Event.PLANS_ACCEPTED);
      }
    }
  }

  protected static void requireSaneSize(Plan plan) {
    if (plan.rosterSize() < 1
        || plan.rosterSize() > plan.seats()
        || plan.seats() > Plan.MAX_ROSTER) {
      throw new MalformedException("a plan's roster has an impossible size");
    }
  }

  protected final boolean isSigned(String label, Bytes message, Bytes signature) {
    boolean signed = context.service().keys().verify(label, message, signature);
    if (!signed) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
    }
    return signed;
  }

  protected final void forget(Bytes id) {
    pending.remove(id);
    P plan = held.remove(id);
    if (plan != null) {
      release(plan);
    }
    rosters.remove(id);
    newestByRoute.values().remove(id);
    deleteMessages(id);
    childrenOf(id).forEach(this::reset);
  }

  private void deleteMessages(Bytes id) {
    parked.take(id);
    context.ledger().update("DELETE FROM plan_part WHERE plan = ?", id);
  }

  private void onPlan(Broadcast.SignedPlan signed, byte[] received) {
    Plan plan = Plan.FORMAT.decode(signed.plan().toArray());
    Bytes id = Plan.idOf(signed.plan());
    if (!needsRoster(plan)
        || held.containsKey(id)
        || pending.containsKey(id)
        || retired.contains(id)) {
      return;
    }
    if (!isSigned(Broadcast.SignedPlan.LABEL, signed.plan(), signed.signature())) {
      return;
    }
    requireSaneSize(plan);
    P parent = held.get(plan.parent());
    Seats<CheckedSeat> stored = rosters.find(id);
    if (stored != null) {
      P restored = adopt(id, plan, new PlanRoster(plan, stored), parent);
      if (restored != null) {
        hold(id, restored);
        noteNewest(id, plan);
      }
      return;
    }
    if (pending.size() == MAX_INCOMPLETE) {
      forget(pending.keySet().iterator().next());
    }
    PendingPlan<P> draft = new PendingPlan<>(id, plan);
    draft.byDifference = parent != null || pending.containsKey(plan.parent());
    draft.base =
        parent == null
            ? null
            : new PendingPlan.Base<>(Objects.requireNonNull(rosters.find(plan.parent())), parent);
    pending.put(id, draft);
    store(id, PLAN_PART, received);
    advance(draft);
  }

  private void onChunk(Broadcast.RosterChunk chunk, byte[] received) {
    PendingPlan<P> draft = pending.get(chunk.plan());
    if (draft == null || retired.contains(draft.id)) {
      return;
    }
    // While loading, a whole roster can only be one that the draft had switched to.
    boolean replacesDifference =
        draft.byDifference
            && !chunk.difference()
            && chunk.first() == 0
            && (!loaded || lacksRoster(draft.id));
    if (!(replacesDifference || draft.awaits(chunk))
        || !isSigned(Broadcast.RosterChunk.LABEL, chunk.signedBytes(received), chunk.signature())) {
      return;
    }
    if (chunk.entries().stream()
        .anyMatch(
            entry ->
                entry.certificate().length() > Trust.MAX_CERTIFICATE_BYTES
                    || !Names.isValid(entry.stream()))) {
      throw new MalformedException("a roster has an impossible entry");
    }
    if (replacesDifference) {
      reset(draft);
    }
    draft.add(chunk, received, context.now());
    store(draft.id, chunk.first(), received);
    advance(draft);
  }

  /** Starts the check of a roster that is whole, and acts on one that has ended. */
  private void advance(PendingPlan<P> draft) {
    // Stored claims need the plans of 0.1.0, which had no stored checks, as soon as loading ends.
    boolean atOnce = isAdoptedAtOnce(draft.plan) || (!loaded && draft.plan.lineage() == null);
    if (!pending.containsKey(draft.id)) {
      return;
    }
    if (draft.canBeChecked() && (loaded || atOnce)) {
      Supplier<Outcome<P>> work = checkOf(draft);
      draft.check =
          atOnce
              ? CompletableFuture.completedFuture(work.get())
              : CompletableFuture.supplyAsync(work, context.background());
    }
    CompletableFuture<Outcome<P>> check = draft.check;
    if (check != null && check.isDone()) {
      draft.check = null;
      conclude(draft, check.join());
    }
  }

  private Supplier<Outcome<P>> checkOf(PendingPlan<P> draft) {
    Queue<byte[]> chunks = draft.takeChunks();
    PendingPlan.Base<P> base = draft.base;
    Trust trust = context.trust();
    int entries =
        base == null
            ? draft.plan.rosterSize()
            : Objects.requireNonNull(draft.plan.lineage()).changes();
    List<Seats<CheckedSeat>> earlier =
        entries < LEAST_TO_SEARCH
            ? List.of()
            : newestByRoute.values().stream()
                .map(id -> Objects.requireNonNull(rosters.find(id)))
                .toList();
    return () -> {
      try {
        return check(
            draft.id,
            draft.plan,
            chunks,
            base,
            new SeatChecker(trust, context.settings().topics().deployment(), earlier));
      } catch (IllegalArgumentException e) {
        return new Outcome<>(null, null);
      }
    };
  }

  private Outcome<P> check(
      Bytes id,
      Plan plan,
      Queue<byte[]> chunks,
      PendingPlan.@Nullable Base<P> base,
      SeatChecker checker) {
    if (base == null
        && chunks.stream()
            .noneMatch(chunk -> decode(chunk).entries().stream().anyMatch(this::concerns))) {
      return new Outcome<>(Seats.empty(), null);
    }
    List<CheckedSeat> joins = new ArrayList<>();
    List<Integer> exits = new ArrayList<>();
    while (!chunks.isEmpty() && !closed) {
      Broadcast.RosterChunk chunk = decode(chunks.remove());
      joins.addAll(checker.check(chunk));
      exits.addAll(chunk.exits());
    }
    Seats<CheckedSeat> seats =
        (base == null ? Seats.<CheckedSeat>empty() : base.seats()).with(plan.seats(), exits, joins);
    PlanRoster roster = new PlanRoster(plan, seats);
    return roster.isVouchedForBy(plan)
        ? new Outcome<>(seats, adopt(id, plan, roster, base == null ? null : base.held()))
        : new Outcome<>(null, null);
  }

  private void conclude(PendingPlan<P> draft, Outcome<P> outcome) {
    Seats<CheckedSeat> seats = outcome.seats();
    P plan = outcome.held();
    if (seats == null) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      reset(draft);
      return;
    }
    unparked.addAll(parked.take(draft.id));
    if (plan == null) {
      forget(draft.id);
      return;
    }
    pending.remove(draft.id);
    boolean wanted = !retired.contains(draft.id);
    if (wanted) {
      keep(draft.id, plan, seats, null);
      noteNewest(draft.id, draft.plan);
    }
    for (PendingPlan<P> child : childrenOf(draft.id)) {
      child.base = new PendingPlan.Base<>(seats, plan);
      advance(child);
    }
    if (!wanted) {
      release(plan);
    }
  }

  private void noteNewest(Bytes id, Plan plan) {
    if (plan.canBeParent()) {
      newestByRoute.put(plan.route(), id);
    }
  }

  /** The drafts that wait for a plan's roster, to apply their difference to it. */
  private List<PendingPlan<P>> childrenOf(Bytes id) {
    return pending.values().stream()
        .filter(each -> each.byDifference && each.base == null && each.plan.parent().equals(id))
        .toList();
  }

  private void reset(PendingPlan<P> draft) {
    draft.reset();
    if (retired.contains(draft.id)) {
      forget(draft.id);
    } else if (loaded) {
      context
          .ledger()
          .update("DELETE FROM plan_part WHERE plan = ? AND part <> ?", draft.id, PLAN_PART);
    }
  }

  private void store(Bytes id, int part, byte[] message) {
    if (loaded) {
      context
          .ledger()
          .update("INSERT OR REPLACE INTO plan_part VALUES (?, ?, ?)", id, part, message);
    }
  }

  private static Broadcast.RosterChunk decode(byte[] chunk) {
    return (Broadcast.RosterChunk) Broadcast.FORMAT.decode(chunk);
  }
}
