package io.zeph.controller.internal.token;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which claims get time and budget. Once a controller has answered READY, no other window
 * may take what that window needs. A window that has not ended gets no reservation, and so no
 * token.
 */
public final class Reservations {
  /** Twice what the transformer keeps open for one query. A server cannot fill the ledger. */
  private static final int MAX_WINDOWS_PER_STREAM = 8192;

  private static final long EXPIRY_NOTICE_MILLIS = 30_000;

  private static final Comparator<Claim> RESERVED_FIRST =
      Comparator.<Claim, Boolean>comparing(claim -> claim.status != Claim.Status.RESERVED)
          .thenComparing(Claim.IN_WINDOW_ORDER);

  private record PartyWindow(Participant participant, long start) {}

  private final PartyContext context;
  private final PolicyEnforcer enforcer;
  private final Replies replies;

  private final Map<HostedOwner, OwnerClaims> claims = new LinkedHashMap<>();
  private final ClaimRows rows;

  private final Map<PartyWindow, WindowClaims> byWindow = new LinkedHashMap<>();

  /** The last of those that was looked for, since many claims in a row are on one window. */
  private @Nullable WindowClaims recent;

  private final ClaimQueue oldestFirst = new ClaimQueue();

  /** It may also have some that have been settled since. */
  private final Deque<OwnerClaims> unsettled = new ArrayDeque<>();

  private final Set<HostedOwner> early = new LinkedHashSet<>();

  /** No certificate of an owner with a claim ends before this. */
  private long firstExpiry = Long.MAX_VALUE;

  Reservations(PartyContext context, PolicyEnforcer enforcer, Replies replies) {
    this.context = context;

    this.enforcer = enforcer;
    this.replies = replies;
    this.rows = new ClaimRows(context.ledger());
  }

  /** Reads the stored claims and repeats their answers, which a crash may have swallowed. */
  void load(ControllerPlans plans, ByProtocol<TokenIssuer> issuers) {
    for (ClaimRows.Stored row : rows.read()) {
      HeldPlan plan = plans.find(row.requests().plan());
      Participant participant = plan == null ? null : plan.participant(row.requests().party());
      Claim.Status status = row.reserved() ? Claim.Status.RESERVED : Claim.Status.DEFERRED;
      List<Claim> loaded = new ArrayList<>();
      for (Request request : row.requests().requests()) {
        LocalMember member = participant == null ? null : participant.member(request.member());
        if (member != null) {
          loaded.add(
              new Claim(
                  member,
                  request,
                  issuers.of(member.plan().plan().protocol()),
                  row.since(),
                  status));
        }
      }
      loaded.forEach(this::add);
      rows.loaded(row, loaded);
    }
    recheckAll();
    oldestFirst.before(Long.MAX_VALUE).forEach(this::repeatAnswer);
  }

  void save() {
    rows.save();
  }

  public @Nullable Claim find(Participant participant, long windowStart, int member) {
    WindowClaims ofWindow = claimsOn(participant, windowStart);
    return ofWindow == null ? null : ofWindow.find(member);
  }

  /** The claim that holds an attempt at a window, if one does or can now. */
  public @Nullable Claim reserved(Participant participant, int member, Window window, int attempt) {
    Claim claim = find(participant, window.start(), member);
    if (claim == null || claim.attempt() != attempt) {
      return null;
    }
    if (claim.held() == null) {
      settle(claim.member().owner());
    }
    return claim.held() != null && claim.window().equals(window) ? claim : null;
  }

  /** A copy, so that the caller may free them. */
  List<Claim> of(Participant participant, long windowStart) {
    WindowClaims ofWindow = claimsOn(participant, windowStart);
    return ofWindow == null ? List.of() : ofWindow.all();
  }

  boolean isFull(LocalMember member) {
    OwnerClaims set = claims.get(member.owner());
    return set != null && set.has(MAX_WINDOWS_PER_STREAM, member.stream().name());
  }

  /** The claim is decided by the next {@link #settle}, so that a batch goes in window order. */
  void add(Claim claim) {
    OwnerClaims set = claims.computeIfAbsent(claim.member.owner(), OwnerClaims::new);
    set.add(claim);
    claim.rivals = set;
    firstExpiry = Math.min(firstExpiry, set.owner().certifiedUntil());
    WindowClaims ofWindow = claimsOn(claim.member.participant(), claim.window().start());
    if (ofWindow == null) {
      ofWindow = new WindowClaims(claim.member.participant(), claim.window().start());
      byWindow.put(keyOf(claim), ofWindow);
    }
    ofWindow.add(claim);
    oldestFirst.add(claim);
    unsettle(set);
  }

  void repeatAnswer(Claim claim) {
    if (claim.status != Claim.Status.NEW) {
      replies.ready(claim, claim.status == Claim.Status.DEFERRED);
    }
  }

  /**
   * Frees a claim whose attempt is over. One that has had no reply gets one, which shows that the
   * controller is back.
   */
  void close(Claim claim) {
    if (claim.status == Claim.Status.NEW) {
      refuse(claim, Refusal.WINDOW_CLOSED);
    } else {
      free(claim);
    }
  }

  void freeAllOf(Bytes plan) {
    byWindow.entrySet().stream()
        .filter(each -> each.getKey().participant().plan().id().equals(plan))
        .flatMap(each -> each.getValue().all().stream())
        .toList()
        .forEach(this::free);
  }

  /**
   * Takes back claims for which no set came. The plan's late period is no bound here: a set waits
   * for the grace period and for absent controllers, which may take longer.
   */
  void expire() {
    long before = context.now() - context.settings().reservationTimeout().toMillis();
    if (context.mayExpire()) {
      oldestFirst.before(before).forEach(claim -> refuse(claim, Refusal.NOT_RESERVED));
    }
  }

  private void free(Claim claim) {
    OwnerClaims set = Objects.requireNonNull(claim.rivals);
    claim.rivals = null;
    boolean wasHeld = claim.held != null;
    set.remove(claim);
    oldestFirst.remove(claim);
    WindowClaims ofWindow =
        Objects.requireNonNull(claimsOn(claim.member.participant(), claim.window().start()));
    ofWindow.remove(claim);
    if (ofWindow.isEmpty()) {
      byWindow.remove(keyOf(claim));
      recent = null;
    }
    claim.issuer.onFreed(claim);
    if (set.isEmpty()) {
      claims.remove(set.owner());
    } else if (wasHeld) {
      unsettle(set);
    }
    rows.delete(claim);
  }

  /**
   * Asks the transformer to leave out those of an owner's reserved claims that a change would
   * refuse. A set that is fixed with one of them would otherwise never open, for anybody.
   *
   * @return whether any is still reserved. Until it is freed it gets its token as before.
   */
  boolean giveNotice(HostedOwner owner, Predicate<Claim> lost) {
    List<Claim> affected =
        of(owner).stream().filter(claim -> isInOthersWay(claim) && lost.test(claim)).toList();
    affected.forEach(this::giveNotice);
    return !affected.isEmpty();
  }

  /** The same for certificates that are about to expire. */
  void giveNoticeOfExpiry() {
    long soon = context.now() + EXPIRY_NOTICE_MILLIS;
    if (firstExpiry < soon) {
      firstExpiry =
          claims.keySet().stream()
              .mapToLong(HostedOwner::certifiedUntil)
              .min()
              .orElse(Long.MAX_VALUE);
      oldestFirst.before(Long.MAX_VALUE).stream()
          .filter(claim -> isInOthersWay(claim) && claim.member.owner().certifiedUntil() < soon)
          .forEach(this::giveNotice);
    }
  }

  void onLeftOut(Participant participant, Broadcast.LeftOut message) {
    for (int member : message.members()) {
      Claim claim = find(participant, message.windowStart(), member);
      if (claim != null && claim.withdrawing && claim.attempt() == message.attempt()) {
        free(claim);
      }
    }
  }

  private void giveNotice(Claim claim) {
    if (!claim.withdrawing) {
      claim.withdrawing = true;
      replies.refuse(claim, Refusal.WITHDRAWING, false);
    }
  }

  private static boolean isInOthersWay(Claim claim) {
    return claim.status == Claim.Status.RESERVED && claim.member.plan().isOfPopulation();
  }

  /** Frees a claim, and says why. */
  public void refuse(Claim claim, Refusal refusal) {
    replies.refuse(claim, refusal, isStored(claim));
    free(claim);
  }

  /** Frees claims with the token that answers them. */
  public void finish(List<Claim> answered, OutgoingRecord token) {
    if (answered.stream().anyMatch(Reservations::isStored)) {
      context.outbox().add(token);
    } else {
      replies.send(token);
    }
    answered.forEach(this::free);
  }

  /** Has the next {@link #settleAll} look again at windows that had not ended. */
  void retryEarly() {
    early.stream().map(claims::get).filter(Objects::nonNull).forEach(this::unsettle);
    early.clear();
  }

  void settleAll() {
    while (!unsettled.isEmpty()) {
      OwnerClaims set = unsettled.remove();
      if (set.unsettled) {
        settle(set);
      }
    }
  }

  private void unsettle(OwnerClaims set) {
    if (!set.unsettled) {
      set.unsettled = true;
      unsettled.add(set);
    }
  }

  /** Decides an owner's new and deferred claims, earliest window first. */
  public void settle(HostedOwner owner) {
    OwnerClaims set = claims.get(owner);
    if (set != null) {
      settle(set);
    }
  }

  private void settle(OwnerClaims set) {
    for (Claim claim : set.waiting(RESERVED_FIRST)) {
      decide(claim);
    }
    set.unsettled = false;
  }

  /** Decides all of an owner's claims anew, after a change to what they were checked against. */
  void recheck(HostedOwner owner) {
    OwnerClaims set = claims.get(owner);
    if (set != null) {
      firstExpiry = Math.min(firstExpiry, owner.certifiedUntil());
      for (Claim claim : set.all()) {
        claim.onArrival = null;
        set.hold(claim, null);
      }
    }
    settle(owner);
  }

  void recheckAll() {
    List.copyOf(claims.keySet()).forEach(this::recheck);
  }

  /** Decides anew the claims that get their tokens without waiting for a set. */
  void recheckIssuedAtOnce() {
    byWindow.values().stream()
        .flatMap(ofWindow -> ofWindow.all().stream())
        .filter(claim -> claim.issuer.issuesAtOnce())
        .map(claim -> claim.member.owner())
        .distinct()
        .toList()
        .forEach(this::recheck);
  }

  int size() {
    return oldestFirst.size();
  }

  List<Claim> of(HostedOwner owner) {
    OwnerClaims set = claims.get(owner);
    return set == null ? List.of() : set.all();
  }

  private void decide(Claim claim) {
    ReleaseTerms fresh = claim.onArrival;
    claim.onArrival = null;
    Checked<ReleaseTerms> terms =
        fresh == null
            ? enforcer.check(claim.member, claim.request.epoch(), claim.window())
            : enforcer.checkLedger(fresh, claim.window());
    if (terms.isRefused()) {
      refuse(claim, terms.refusal());
      return;
    }
    // Keys for time still to come would outlive a change of policy, and a restore would miss them.
    boolean tooEarly = claim.window().end() > context.now() + context.settings().clockSkewMillis();
    if (tooEarly) {
      early.add(claim.member.owner());
    }
    OwnerClaims set = Objects.requireNonNull(claim.rivals);
    // A token spends the window, whose call-off may be among the unread messages.
    boolean unsure = context.isBehind() && claim.issuer.issuesAtOnce();
    boolean room = !tooEarly && !unsure && set.leavesRoomFor(terms.value(), claim.window());
    if (!room && claim.status == Claim.Status.RESERVED) {
      // The transformer accepts a refusal after a READY, but not a deferral.
      refuse(claim, Refusal.NOT_RESERVED);
      return;
    }
    set.hold(claim, room ? terms.value() : null);
    if (room) {
      claim.issuer.onAccepted(claim);
      if (claim.issuer.issuesAtOnce()) {
        return;
      }
    }
    Claim.Status before = claim.status;
    claim.status = room ? Claim.Status.RESERVED : Claim.Status.DEFERRED;
    if (claim.status == before) {
      return;
    }
    rows.store(claim);
    context
        .counters()
        .add(room ? PartyCounters.Event.REQUESTS_READY : PartyCounters.Event.REQUESTS_DEFERRED);
    replies.ready(claim, !room);
  }

  /** Its request will then not be read again after a crash, so its last reply must survive one. */
  private static boolean isStored(Claim claim) {
    return claim.status != Claim.Status.NEW;
  }

  private @Nullable WindowClaims claimsOn(Participant participant, long start) {
    if (recent == null || !recent.participant.equals(participant) || recent.start != start) {
      recent = byWindow.get(new PartyWindow(participant, start));
    }
    return recent;
  }

  private static PartyWindow keyOf(Claim claim) {
    return new PartyWindow(claim.member.participant(), claim.window().start());
  }
}
