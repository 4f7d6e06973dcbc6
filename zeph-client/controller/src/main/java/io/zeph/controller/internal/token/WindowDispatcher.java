package io.zeph.controller.internal.token;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.OldSchemas;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Format;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates the service's messages about plans and windows, turns good requests into claims,
 * and hands them to their protocol's {@link TokenIssuer}. The caller commits what this writes.
 */
public final class WindowDispatcher {
  private record PlanWindow(Bytes plan, Window window) {}

  private final PartyContext context;
  private final OwnerStore owners;
  private final ControllerPlans plans;
  private final PolicyEnforcer enforcer;
  private final Replies replies;
  private final Reservations reservations;
  private final AnswerStore answers;
  private final ByProtocol<TokenIssuer> issuers;
  private final ClosedWindows closed = new ClosedWindows();

  /** Stored tokens by sender, read once in a batch however many requests are repeated. */
  private final Map<PlanWindow, Map<Bytes, Bytes>> sentBefore = new HashMap<>();

  private boolean behind;

  public WindowDispatcher(
      TokenContext tokens,
      OwnerStore owners,
      ControllerPlans plans,
      ByProtocol<TokenIssuer> issuers) {
    this.context = tokens.party();
    this.owners = owners;
    this.plans = plans;
    this.enforcer = tokens.enforcer();
    this.replies = tokens.replies();
    this.reservations = tokens.reservations();
    this.answers = tokens.answers();
    this.issuers = issuers;
    reservations.load(plans, issuers);
  }

  /** Takes any bytes from the requests topic. */
  public void receive(byte[] message) {
    if (Request.FORMAT.matches(message)) {
      onRequest(message);
    } else if (!OldSchemas.FORMAT.matches(message)) {
      onBroadcast(message);
    }
  }

  /** Decides what is waiting, and hands over all replies since the last call. */
  public List<OutgoingRecord> finishBatch() {
    plans.prepareNew();
    sentBefore.clear();
    if (behind != context.isBehind()) {
      behind = context.isBehind();
      reservations.recheckAll();
    }
    // A token changes what is left for its owner's other claims, so this repeats.
    do {
      reservations.settleAll();
    } while (inEveryIssuer(TokenIssuer::issueDue));
    issuers.all().forEach(TokenIssuer::finishBatch);
    return replies.take();
  }

  /** Does a little of the work on tokens whose sets are still to come, and says if more is left. */
  public boolean workAhead() {
    return inEveryIssuer(TokenIssuer::workAhead);
  }

  /** Drops old tokens, and reservations for which no set ever came. */
  public void cleanUp() {
    answers.expire();

    reservations.retryEarly();
    reservations.expire();
  }

  /** Withdraws each READY that no longer holds. */
  public void recheck(HostedOwner owner) {
    reservations.recheck(owner);
  }

  public void recheckAll() {
    reservations.recheckAll();
  }

  /** Takes an owner out of all windows and plans, while it still has the keys to say so. */
  public void withdraw(HostedOwner owner) {
    reservations.of(owner).forEach(claim -> reservations.refuse(claim, Refusal.UNKNOWN_STREAM));
    for (Participant participant : plans.remove(owner)) {
      HeldPlan plan = participant.plan();
      participant.members().stream()
          .map(issuerOf(plan)::senderOf)
          .distinct()
          .forEach(sender -> answers.forget(plan.id(), sender));
      if (plans.find(plan.id()) == null) {
        closed.forget(plan.id());
      }
    }
  }

  public int openWindows() {
    return reservations.size();
  }

  /** Takes a step in all issuers, and tells whether any returned true. */
  private boolean inEveryIssuer(Predicate<TokenIssuer> step) {
    boolean any = false;
    for (TokenIssuer issuer : issuers.all()) {
      any |= step.test(issuer);
    }
    return any;
  }

  private TokenIssuer issuerOf(HeldPlan plan) {
    return issuers.of(plan.plan().protocol());
  }

  private void onBroadcast(byte[] message) {
    Broadcast broadcast = Broadcast.FORMAT.decode(message);
    if (broadcast instanceof Broadcast.Members members) {
      onMembers(members);
    } else if (broadcast instanceof Broadcast.Retire retire && plans.onRetire(retire)) {
      reservations.freeAllOf(retire.plan());
      closed.forget(retire.plan());
      answers.forget(retire.plan());
    } else {
      plans.receive(broadcast, message);
    }
  }

  private void onMembers(Broadcast.Members message) {
    HeldPlan plan = plans.find(message.plan());
    if (plan == null) {
      return;
    }
    Bytes setHash = message.setHash();
    byte[] authenticated = Broadcast.Members.authenticatedBytes(setHash);
    Set<Participant> addressed = new LinkedHashSet<>();
    for (Broadcast.MemberTag tag : message.tags()) {
      Participant participant = plan.participant(tag.controller());
      if (participant == null) {
        continue;
      }
      if (participant
          .channel()
          .verifyHmac(authenticated, authenticated.length, tag.tag().toArray())) {
        addressed.add(participant);
      } else {
        context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      }
    }
    issuerOf(plan).onMemberSet(plan, message, setHash, addressed);
    addressed.forEach(participant -> close(participant, message.window(), message.attempt()));
    sentBefore.remove(new PlanWindow(plan.id(), message.window()));
  }

  /** A later attempt keeps its claims, since anybody can send an old call-off again. */
  private void close(Participant participant, Window window, int attempt) {
    for (LocalMember member : participant.members()) {
      Claim claim = reservations.find(member, window.start());
      if (claim != null && claim.attempt() <= attempt) {
        reservations.close(claim);
      }
    }
    closed.close(participant, window, attempt);
  }

  private void onRequest(byte[] message) {
    HostedOwner owner = owners.withId(Request.addressee(message));
    if (owner == null) {
      return;
    }
    Request request = Request.FORMAT.decodeTagged(message);
    if (plans.isRetired(request.plan())) {
      return;
    }
    HeldPlan plan = plans.find(request.plan());
    Participant participant = plan == null ? null : plan.participant(owner.id());
    MacKey channel =
        participant == null
            ? owner.channel(context.service(), request.plan())
            : participant.channel();
    if (!channel.verifyHmac(message, Format.taggedLength(message), Format.tagOf(message))) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      return;
    }
    LocalMember member = participant == null ? null : participant.member(request.member());
    if (member == null) {
      Refusal refusal = plan == null ? Refusal.UNKNOWN_PLAN : plan.refusalOfUnknownMember();
      replies.send(replies.refusal(request, channel, refusal));
    } else {
      onRequest(member, request);
    }
  }

  private void onRequest(LocalMember member, Request request) {
    Claim known = reservations.find(member, request.window().start());
    if (known != null && known.attempt() >= request.attempt()) {
      if (known.request.equals(request)) {
        reservations.repeatAnswer(known);
      } else if (known.attempt() == request.attempt()) {
        reservations.refuse(known, Refusal.INVALID_SEALS);
      }
      return;
    }
    if (known != null) {
      reservations.close(known);
    }
    Bytes token = sentToken(member, request.window());
    Refusal refusal = token == null ? claim(member, request) : resend(member, request, token);
    if (refusal != null) {
      replies.refuse(member, request.window(), request.attempt(), refusal);
    }
  }

  private @Nullable Bytes sentToken(LocalMember member, Window window) {
    if (!member.hasAnswered(window)) {
      return null;
    }
    return sentBefore
        .computeIfAbsent(
            new PlanWindow(member.plan().id(), window), key -> answers.find(key.plan(), window))
        .get(issuerOf(member.plan()).senderOf(member));
  }

  /**
   * A token that went out before its set was fixed can still be left out, so its owner is asked
   * again.
   */
  private @Nullable Refusal resend(LocalMember member, Request request, Bytes token) {
    Refusal refusal =
        issuerOf(member.plan()).issuesAtOnce()
            ? enforcer.checkConsent(member, request.epoch(), request.window()).refused()
            : null;
    if (refusal == null) {
      replies.resend(member.plan(), token);
    }
    return refusal;
  }

  private @Nullable Refusal claim(LocalMember member, Request request) {
    if (closed.isClosed(member, request.window(), request.attempt())) {
      return Refusal.WINDOW_CLOSED;
    }
    if (reservations.isFull(member)) {
      return Refusal.TOO_MANY_WINDOWS;
    }
    Checked<ReleaseTerms> terms = enforcer.check(member, request.epoch(), request.window());
    Refusal refusal =
        terms.isRefused() ? terms.refusal() : checkEvidence(member, request, terms.value());
    if (refusal == null) {
      reservations.add(
          new Claim(member, request, issuerOf(member.plan()), context.now(), Claim.Status.NEW));
    }
    return refusal;
  }

  private static @Nullable Refusal checkEvidence(
      LocalMember member, Request request, ReleaseTerms terms) {
    Refusal refusal = Seals.check(request, terms.stream().auth(request.epoch()), terms.schema());
    return refusal == null ? ProvedCounts.check(request, member.plan().plan(), terms) : refusal;
  }
}
