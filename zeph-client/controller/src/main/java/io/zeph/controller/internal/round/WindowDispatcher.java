package io.zeph.controller.internal.round;

import io.zeph.controller.internal.budget.ReleaseLog;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.party.internal.ledger.OutgoingRecord;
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
import io.zeph.shared.internal.wire.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The controllers' side of the protocol for a window. The caller commits what this writes. */
public final class WindowDispatcher {
  private final PartyContext context;
  private final OwnerStore owners;
  private final ControllerPlans plans;
  private final PolicyEnforcer admission;
  private final Replies replies;
  private final Reservations reservations;
  private final AnswerStore answers;
  private final Precomputations headStarts;
  private final ClosedWindows closed = new ClosedWindows();
  private final SetAnswerer.Desk desk;
  private final RequestAnswerer direct;

  public WindowDispatcher(
      PartyContext context, OwnerStore owners, ControllerPlans plans, PolicyEnforcer admission) {
    this.context = context;
    this.owners = owners;
    this.plans = plans;
    this.admission = admission;
    this.replies = new Replies(context);
    this.headStarts = new Precomputations(context.random());
    this.reservations = new Reservations(context, admission, replies, headStarts);
    this.answers = new AnswerStore(context);
    ReleaseLog journal =
        new ReleaseLog(context.ledger(), name -> owners.stream(name).owner().account());
    this.desk =
        new SetAnswerer.Desk(context, admission, reservations, journal, answers, replies, closed);
    this.direct = new RequestAnswerer(desk);
    reservations.load(plans);
  }

  /** Takes any bytes from the requests topic. */
  public void receive(byte[] message) {
    try {
      if (Request.FORMAT.matches(message)) {
        onRequest(message);
      } else if (!OldSchemas.FORMAT.matches(message)) {
        onBroadcast(message);
      }
    } catch (MalformedException e) {
      context.counters().add(PartyCounters.Event.MESSAGES_MALFORMED);
    }
  }

  /** Decides what is waiting, and hands over all replies since the last call. */
  public List<OutgoingRecord> finishBatch() {
    plans.prepareMasks();
    direct.answerAll();
    return replies.take();
  }

  /** Does a little of the work on tokens whose sets are still to come, and says if more is left. */
  public boolean workAhead() {
    headStarts.step();
    return headStarts.hasWork();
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

  /** Takes back each READY that no longer holds. */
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

  private void onBroadcast(byte[] message) {
    Broadcast broadcast = Broadcast.FORMAT.decode(message);
    if (broadcast instanceof Broadcast.Members members) {
      HeldPlan plan = plans.find(members.plan());
      if (plan != null) {
        new SetAnswerer(desk, plan, members).run();
      }
    } else if (broadcast instanceof Broadcast.Retire retire && plans.onRetire(retire)) {
      reservations
          .select(claim -> claim.request.plan().equals(retire.plan()))
          .forEach(reservations::free);
      answers.forget(retire.plan());
    } else {
      plans.receive(broadcast, message);
    }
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
    LocalMember seat = participant == null ? null : participant.seat(request.member());
    if (seat == null) {
      // With trustees, a seat that is lacking means that a part of the plan was lost.
      Refusal refusal =
          plan == null || plan.hasTrustees() ? Refusal.UNKNOWN_PLAN : Refusal.UNKNOWN_STREAM;
      replies.send(replies.refusal(request, channel, refusal));
    } else if (!closed.isClosed(seat, request.window())) {
      claim(seat, request);
    }
  }

  private void claim(LocalMember seat, Request request) {
    Window window = request.window();
    Claim known = reservations.find(seat, window.start());
    if (known != null) {
      if (known.request.equals(request)) {
        reservations.repeatAnswer(known);
      } else {
        reservations.refuse(known, Refusal.INVALID_SEALS);
      }
      return;
    }
    if (seat.owner().account().hasAnswered(seat.entry().stream(), seat.plan().series(), window)
        && (seat.plan().hasTrustees()
            ? direct.resend(seat, window)
            : answers.holds(seat.plan().id(), window))) {
      // It is being read again after a crash. Without trustees, its set follows.
      return;
    }
    if (reservations.isFull(seat)) {
      replies.send(replies.refusal(seat, window, Refusal.TOO_MANY_WINDOWS));
      return;
    }
    Checked<ReleaseTerms> terms = admission.check(seat, request.epoch(), window);
    Refusal refusal =
        terms.isRefused() ? terms.refusal() : checkEvidence(seat, request, terms.value());
    if (refusal == null) {
      reservations.add(new Claim(seat, request, context.now(), Claim.Status.NEW));
    } else {
      replies.send(replies.refusal(seat, window, refusal));
    }
  }

  private static @Nullable Refusal checkEvidence(
      LocalMember seat, Request request, ReleaseTerms terms) {
    Refusal refusal = Seals.check(request, terms.stream().auth(request.epoch()), terms.schema());
    return refusal == null ? ProvedCounts.check(request, seat.plan().plan(), terms) : refusal;
  }
}
