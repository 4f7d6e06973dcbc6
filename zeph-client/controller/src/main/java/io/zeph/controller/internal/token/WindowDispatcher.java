package io.zeph.controller.internal.token;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.HostedParty;
import io.zeph.controller.internal.owner.OwnedStream;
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
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Format;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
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

  /** The plans whose rosters were asked for in this batch. */
  private final Set<Bytes> askedFor = new HashSet<>();

  private boolean behind;

  /** Whether this batch answers messages that will not be read again after a crash. */
  private boolean unparked;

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
    issuers.all().forEach(issuer -> issuer.resume(plans));
  }

  /** Takes any bytes from the requests topic. */
  public void receive(byte[] message) {
    if (RequestBatch.FORMAT.matches(message)) {
      onRequests(message);
    } else if (!OldSchemas.FORMAT.matches(message)) {
      onBroadcast(message);
    }
  }

  /** Decides what is waiting, and hands over all replies since the last call. */
  public List<OutgoingRecord> finishBatch() {
    plans.concludeChecks();
    receiveUnparked();
    askedFor.clear();
    if (behind != context.isBehind()) {
      behind = context.isBehind();
      reservations.recheckIssuedAtOnce();
    }
    // A token changes what is left for its owner's other claims, so this repeats.
    do {
      reservations.settleAll();
    } while (inEveryIssuer(TokenIssuer::issueDue));
    issuers.all().forEach(TokenIssuer::finishBatch);
    List<OutgoingRecord> taken = replies.take();
    if (!unparked) {
      return taken;
    }
    unparked = false;
    taken.forEach(context.outbox()::add);
    return List.of();
  }

  /** Does a little of the work on tokens whose sets are still to come, and says if more is left. */
  public boolean workAhead() {
    return inEveryIssuer(TokenIssuer::workAhead);
  }

  public long dueAt() {
    return issuers.all().stream().mapToLong(TokenIssuer::dueAt).min().orElseThrow();
  }

  /** Drops old tokens, and reservations for which no set ever came. */
  public void cleanUp() {
    answers.expire();

    reservations.retryEarly();
    reservations.expire();
    reservations.giveNoticeOfExpiry();
  }

  /** Withdraws each READY that no longer holds. */
  public void recheck(HostedOwner owner) {
    reservations.recheck(owner);
  }

  /**
   * Gives notice for the reserved windows that a stream would refuse after a change, and tells
   * whether any of them is still open.
   *
   * @param changed the stream as it would be, or null if it would be gone
   */
  public boolean giveNotice(OwnedStream stream, @Nullable OwnedStream changed) {
    return reservations.giveNotice(
        stream.owner(),
        claim ->
            claim.member.stream().equals(stream)
                && (changed == null
                    || enforcer
                        .check(
                            new LocalMember(
                                claim.member.participant(), claim.member.seat(), changed),
                            claim.request.epoch(),
                            claim.window())
                        .isRefused()));
  }

  public void recheckAll() {
    reservations.recheckAll();
  }

  /** Takes an owner out of all windows and plans, while it still has the keys to say so. */
  public void withdraw(HostedOwner owner) {
    reservations.of(owner).forEach(claim -> reservations.refuse(claim, Refusal.UNKNOWN_STREAM));
    for (Participant participant : plans.remove(owner)) {
      HeldPlan plan = participant.plan();
      answers.forget(plan.id(), participant.party().id());
      if (plan.plan().lineage() == null) {
        owner.streams().forEach(stream -> answers.forget(plan.id(), Bytes.utf8(stream.name())));
      }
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

  private void receiveUnparked() {
    List<byte[]> messages = plans.takeUnparked();
    unparked |= !messages.isEmpty();
    messages.forEach(this::receive);
  }

  private TokenIssuer issuerOf(HeldPlan plan) {
    return issuers.of(plan.plan().protocol());
  }

  private void onBroadcast(byte[] message) {
    Broadcast broadcast = Broadcast.FORMAT.decode(message);
    if (broadcast instanceof Broadcast.Members members) {
      onMembers(members, message);
    } else if (broadcast instanceof Broadcast.LeftOut leftOut) {
      onLeftOut(leftOut);
    } else if (broadcast instanceof Broadcast.Retire retire && plans.onRetire(retire)) {
      reservations.freeAllOf(retire.plan());
      closed.forget(retire.plan());
      answers.forget(retire.plan());
    } else {
      plans.receive(broadcast, message);
      receiveUnparked();
    }
  }

  private void onLeftOut(Broadcast.LeftOut message) {
    HeldPlan plan = plans.find(message.plan());
    Participant participant = plan == null ? null : plan.participant(message.party());
    byte[] covered = message.authenticatedBytes();
    if (participant != null
        && isAuthentic(participant.channel(), covered, covered.length, message.tag().toArray())) {
      reservations.onLeftOut(participant, message);
    }
  }

  private void onMembers(Broadcast.Members message, byte[] received) {
    HeldPlan plan = plans.find(message.plan());
    if (plan == null && !plans.isPending(message.plan())) {
      return;
    }
    Bytes setHash = message.setHash();
    byte[] authenticated = Broadcast.Members.authenticatedBytes(setHash);
    Set<HostedParty> tagged = new LinkedHashSet<>();
    for (Broadcast.MemberTag tag : message.tags()) {
      HostedParty party = owners.parties().find(tag.party());
      if (party != null
          && isAuthentic(
              channelOf(party, message.plan()),
              authenticated,
              authenticated.length,
              tag.tag().toArray())) {
        tagged.add(party);
      }
    }
    if (plan == null) {
      if (!tagged.isEmpty()) {
        plans.park(message.plan(), received);
      }
      return;
    }
    List<Participant> addressed =
        tagged.stream()
            .map(party -> plan.participant(party.id()))
            .filter(Objects::nonNull)
            .toList();
    issuerOf(plan).onMemberSet(plan, message, setHash, addressed);
    addressed.forEach(participant -> close(participant, message.window(), message.attempt()));
    // The tokens of the next message can then take the claims' pages, which are written only once.
    reservations.save();
  }

  /** A later attempt keeps its claims, since anybody can send an old call-off again. */
  private void close(Participant participant, Window window, int attempt) {
    for (Claim claim : reservations.of(participant, window.start())) {
      if (claim.attempt() <= attempt) {
        reservations.close(claim);
      }
    }
    closed.close(participant, window, attempt);
  }

  private void onRequests(byte[] message) {
    HostedParty party = owners.parties().find(RequestBatch.addressee(message));
    if (party == null) {
      return;
    }
    RequestBatch batch = RequestBatch.FORMAT.decodeTagged(message);
    if (plans.isRetired(batch.plan())) {
      return;
    }
    MacKey channel = channelOf(party, batch.plan());
    if (!isAuthentic(channel, message, Format.taggedLength(message), Format.tagOf(message))) {
      return;
    }
    HeldPlan plan = plans.find(batch.plan());
    Participant participant = plan == null ? null : plan.participant(party.id());
    if (participant != null) {
      List<Request> requests = batch.requests();
      ClaimRows.Received source = ClaimRows.Received.of(message, requests);
      requests.forEach(request -> onRequest(participant, request, source));
    } else if (plans.isPending(batch.plan())) {
      plans.park(batch.plan(), message);
      if (plans.lacksRoster(batch.plan()) && askedFor.add(batch.plan())) {
        replies.askForRoster(batch, channel);
      }
    } else {
      replies.refuse(
          batch, channel, plan == null ? Refusal.UNKNOWN_PLAN : plan.refusalOfUnknownMember());
    }
  }

  private MacKey channelOf(HostedParty party, Bytes planId) {
    HeldPlan plan = plans.find(planId);
    Participant participant = plan == null ? null : plan.participant(party.id());
    return participant == null ? party.channel(context.service(), planId) : participant.channel();
  }

  private boolean isAuthentic(MacKey channel, byte[] message, int length, byte[] tag) {
    boolean authentic = channel.verifyHmac(message, length, tag);
    if (!authentic) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
    }
    return authentic;
  }

  private void onRequest(
      Participant participant, Request request, ClaimRows.@Nullable Received source) {
    LocalMember member = participant.member(request.member());
    if (member != null) {
      onRequest(member, request, source);
      return;
    }
    Refusal refusal =
        participant.hasSeat(request.member())
            ? Refusal.UNKNOWN_STREAM
            : participant.plan().refusalOfUnknownMember();
    replies.refuse(participant, request.member(), request.window(), request.attempt(), refusal);
  }

  private void onRequest(LocalMember member, Request request, ClaimRows.@Nullable Received source) {
    Claim known = reservations.find(member.participant(), request.window().start(), member.index());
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
    boolean resent =
        member.hasAnswered(request.window()) && issuerOf(member.plan()).resend(member, request);
    Refusal refusal = resent ? null : claim(member, request, source);
    if (refusal != null) {
      replies.refuse(
          member.participant(), member.index(), request.window(), request.attempt(), refusal);
    }
  }

  private @Nullable Refusal claim(
      LocalMember member, Request request, ClaimRows.@Nullable Received source) {
    if (closed.isClosed(member, request.window(), request.attempt())) {
      return Refusal.WINDOW_CLOSED;
    }
    if (reservations.isFull(member)) {
      return Refusal.TOO_MANY_WINDOWS;
    }
    Checked<ReleaseTerms> terms = enforcer.check(member, request.epoch(), request.window());
    Refusal refusal =
        terms.isRefused()
            ? terms.refusal()
            : issuerOf(member.plan()).checkEvidence(member, request, terms.value());
    if (refusal == null) {
      Claim claim =
          new Claim(member, request, issuerOf(member.plan()), context.now(), Claim.Status.NEW);
      claim.onArrival = terms.value();
      claim.source = source;
      reservations.add(claim);
    }
    return refusal;
  }
}
