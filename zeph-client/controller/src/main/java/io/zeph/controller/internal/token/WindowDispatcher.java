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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates the service's messages about plans and windows, turns good requests into claims,
 * and hands them to their protocol's {@link TokenIssuer}. The caller commits what this writes.
 */
public final class WindowDispatcher {
  private final PartyContext context;
  private final OwnerStore owners;
  private final ControllerPlans plans;
  private final PolicyEnforcer enforcer;
  private final Replies replies;
  private final Reservations reservations;
  private final AnswerStore answers;
  private final ByProtocol<TokenIssuer> issuers;
  private final ClosedWindows closed = new ClosedWindows();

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
    closed.retain(plans);
    reservations.retryEarly();
    long before = context.now() - context.settings().reservationTimeout().toMillis();
    reservations
        .select(claim -> claim.since < before)
        .forEach(claim -> reservations.refuse(claim, Refusal.NOT_RESERVED));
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
    reservations
        .select(owner, claim -> true)
        .forEach(claim -> reservations.refuse(claim, Refusal.UNKNOWN_STREAM));
    plans.remove(owner);
  }

  public int openWindows() {
    return reservations.select(claim -> true).size();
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
      reservations
          .select(claim -> claim.request.plan().equals(retire.plan()))
          .forEach(reservations::free);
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
    addressed.forEach(participant -> close(participant, message.window()));
  }

  private void close(Participant participant, Window window) {
    for (LocalMember member : participant.members()) {
      Claim claim = reservations.find(member, window.start());
      if (claim != null) {
        reservations.free(claim);
      }
    }
    closed.close(participant, window);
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
    } else if (!closed.isClosed(member, request.window())) {
      claim(member, request);
    }
  }

  private void claim(LocalMember member, Request request) {
    Window window = request.window();
    Claim known = reservations.find(member, window.start());
    if (known != null) {
      if (known.request.equals(request)) {
        reservations.repeatAnswer(known);
      } else {
        reservations.refuse(known, Refusal.INVALID_SEALS);
      }
      return;
    }
    TokenIssuer issuer = issuerOf(member.plan());
    if (member
            .owner()
            .account()
            .hasAnswered(member.entry().stream(), member.plan().series(), window)
        && issuer.answerAgain(member, window)) {
      return;
    }
    if (reservations.isFull(member)) {
      replies.refuse(member, window, Refusal.TOO_MANY_WINDOWS);
      return;
    }
    Checked<ReleaseTerms> terms = enforcer.check(member, request.epoch(), window);
    Refusal refusal =
        terms.isRefused() ? terms.refusal() : checkEvidence(member, request, terms.value());
    if (refusal == null) {
      reservations.add(new Claim(member, request, issuer, context.now(), Claim.Status.NEW));
    } else {
      replies.refuse(member, window, refusal);
    }
  }

  private static @Nullable Refusal checkEvidence(
      LocalMember member, Request request, ReleaseTerms terms) {
    Refusal refusal = Seals.check(request, terms.stream().auth(request.epoch()), terms.schema());
    return refusal == null ? ProvedCounts.check(request, member.plan().plan(), terms) : refusal;
  }
}
