package io.zeph.controller.internal.round;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the promise behind a READY: no other window takes the time or budget that it needs. The
 * ledger is checked again for each token. A window that has not ended gets no reservation, and so
 * no token.
 */
final class Reservations {
  /** Twice what the transformer keeps open for one query. A server cannot fill the ledger. */
  private static final int MAX_WINDOWS_PER_STREAM = 8192;

  private record Row(Request request, boolean reserved, long since) {}

  private final PartyContext context;
  private final PolicyEnforcer admission;
  private final Replies replies;
  private final Precomputations headStarts;
  private final Map<HostedOwner, ClaimSet> claims = new LinkedHashMap<>();
  private final Set<HostedOwner> unsettled = new LinkedHashSet<>();
  private final Set<HostedOwner> early = new LinkedHashSet<>();
  private final Set<Claim> due = new LinkedHashSet<>();

  Reservations(
      PartyContext context, PolicyEnforcer admission, Replies replies, Precomputations headStarts) {
    this.context = context;
    this.headStarts = headStarts;
    this.admission = admission;
    this.replies = replies;
  }

  /** Reads the stored claims and repeats their answers, which a crash may have swallowed. */
  void load(ControllerPlans plans) {
    for (Row row :
        context
            .ledger()
            .query(
                "SELECT request, reserved, since FROM claim",
                row ->
                    new Row(
                        Request.FORMAT.decode(row.getBytes(1)),
                        row.getBoolean(2),
                        row.getLong(3)))) {
      HeldPlan plan = plans.find(row.request().plan());
      Participant participant = plan == null ? null : plan.participant(row.request().controller());
      LocalMember seat = participant == null ? null : participant.seat(row.request().member());
      if (seat == null) {
        delete(row.request());
      } else {
        Claim.Status status = row.reserved() ? Claim.Status.RESERVED : Claim.Status.DEFERRED;
        add(new Claim(seat, row.request(), row.since(), status));
      }
    }
    recheckAll();
    select(claim -> true).forEach(this::repeatAnswer);
  }

  @Nullable Claim find(LocalMember seat, long windowStart) {
    ClaimSet set = claims.get(seat.owner());
    return set == null ? null : set.find(seat, windowStart);
  }

  boolean isFull(LocalMember seat) {
    ClaimSet set = claims.get(seat.owner());
    return set != null && set.count(seat.entry().stream()) >= MAX_WINDOWS_PER_STREAM;
  }

  /** The claim is decided by the next {@link #settle}, so that a batch goes in window order. */
  void add(Claim claim) {
    claims.computeIfAbsent(claim.seat.owner(), unused -> new ClaimSet()).add(claim);
    unsettled.add(claim.seat.owner());
  }

  void repeatAnswer(Claim claim) {
    if (claim.status != Claim.Status.NEW) {
      replies.send(
          replies.ready(claim.seat, claim.window(), claim.status == Claim.Status.DEFERRED));
    }
  }

  void free(Claim claim) {
    HostedOwner owner = claim.seat.owner();
    ClaimSet set = Objects.requireNonNull(claims.get(owner));
    set.remove(claim);
    due.remove(claim);
    headStarts.remove(claim);
    if (set.isEmpty()) {
      claims.remove(owner);
    } else if (claim.held != null) {
      unsettled.add(owner);
    }
    if (claim.status != Claim.Status.NEW) {
      delete(claim.request);
    }
  }

  /** Frees a claim and says why. Taking an answer back must survive a crash. */
  void refuse(Claim claim, Refusal refusal) {
    OutgoingRecord message = replies.refusal(claim.seat, claim.window(), refusal);
    if (claim.status == Claim.Status.NEW) {
      replies.send(message);
    } else {
      context.outbox().add(message);
    }
    free(claim);
  }

  /** Has the next {@link #settleAll} look again at windows that had not ended. */
  void retryEarly() {
    unsettled.addAll(early);
    early.clear();
  }

  void settleAll() {
    List.copyOf(unsettled).forEach(this::settle);
  }

  /** The claims of plans with trustees that have found room since the last call. */
  List<Claim> takeDue() {
    List<Claim> taken = due.stream().filter(claim -> claim.held != null).toList();
    due.clear();
    return taken;
  }

  /** Decides an owner's new and deferred claims, earliest window first. */
  void settle(HostedOwner owner) {
    List<Claim> waiting = select(owner, claim -> claim.held == null);
    waiting.sort(
        Comparator.<Claim, Boolean>comparing(claim -> claim.status != Claim.Status.RESERVED)
            .thenComparing(Claim.IN_WINDOW_ORDER));
    waiting.forEach(this::decide);
    unsettled.remove(owner);
  }

  /** Decides all of an owner's claims anew, after a change to what they were checked against. */
  void recheck(HostedOwner owner) {
    select(owner, claim -> true).forEach(claim -> claim.held = null);
    settle(owner);
  }

  void recheckAll() {
    List.copyOf(claims.keySet()).forEach(this::recheck);
  }

  List<Claim> select(java.util.function.Predicate<Claim> wanted) {
    return claims.values().stream().flatMap(set -> set.select(wanted).stream()).toList();
  }

  List<Claim> select(HostedOwner owner, java.util.function.Predicate<Claim> wanted) {
    ClaimSet set = claims.get(owner);
    return set == null ? new ArrayList<>() : set.select(wanted);
  }

  private void decide(Claim claim) {
    Checked<ReleaseTerms> terms =
        admission.check(claim.seat, claim.request.epoch(), claim.window());
    if (terms.isRefused()) {
      refuse(claim, terms.refusal());
      return;
    }
    // Keys for time still to come would outlive a change of policy, and a restore would miss them.
    boolean tooEarly = claim.window().end() > context.now() + context.settings().clockSkewMillis();
    if (tooEarly) {
      early.add(claim.seat.owner());
    }
    ClaimSet set = Objects.requireNonNull(claims.get(claim.seat.owner()));
    boolean room = !tooEarly && set.leavesRoomFor(terms.value(), claim.window());
    if (!room && claim.status == Claim.Status.RESERVED) {
      // The transformer takes a yes back only for a refusal.
      refuse(claim, Refusal.NOT_RESERVED);
      return;
    }
    claim.held = room ? terms.value() : null;
    if (room && claim.seat.plan().hasTrustees()) {
      // It gets its token in this batch, and needs no promise.
      due.add(claim);
      return;
    }
    if (room) {
      headStarts.add(claim);
    }
    Claim.Status before = claim.status;
    claim.status = room ? Claim.Status.RESERVED : Claim.Status.DEFERRED;
    if (claim.status == before) {
      return;
    }
    store(claim);
    context
        .counters()
        .add(room ? PartyCounters.Event.REQUESTS_READY : PartyCounters.Event.REQUESTS_DEFERRED);
    replies.send(replies.ready(claim.seat, claim.window(), !room));
  }

  private void store(Claim claim) {
    Request request = claim.request;
    context
        .ledger()
        .update(
            "INSERT OR REPLACE INTO claim VALUES (?, ?, ?, ?, ?, ?)",
            request.plan(),
            request.window().start(),
            request.member(),
            claim.status == Claim.Status.RESERVED,
            claim.since,
            Request.FORMAT.encode(request));
  }

  private void delete(Request request) {
    context
        .ledger()
        .update(
            "DELETE FROM claim WHERE plan = ? AND window_start = ? AND member = ?",
            request.plan(),
            request.window().start(),
            request.member());
  }
}
