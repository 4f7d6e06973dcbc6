package io.zeph.controller.internal.round;

import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Answers the requests of plans with trustees, for which a token needs no set. */
final class RequestAnswerer {
  private record Slot(Bytes plan, Window window) {}

  private final SetAnswerer.Desk desk;
  private final PartyContext context;

  /** Stored tokens by stream, read once in a batch however many requests are repeated. */
  private final Map<Slot, Map<Bytes, Bytes>> sentBefore = new HashMap<>();

  RequestAnswerer(SetAnswerer.Desk desk) {
    this.desk = desk;
    this.context = desk.context();
  }

  /** Sends the same bytes again, and tells whether they are still kept. */
  boolean resend(LocalMember seat, Window window) {
    Bytes token =
        sentBefore
            .computeIfAbsent(
                new Slot(seat.plan().id(), window),
                slot -> desk.answers().find(slot.plan(), window, Bytes.EMPTY))
            .get(Bytes.utf8(seat.entry().stream()));
    if (token != null) {
      context.counters().add(PartyCounters.Event.TOKENS_RESENT);
      desk.replies().send(desk.replies().token(seat.plan(), token));
    }
    return token != null;
  }

  /** Settles all claims. A token changes what is left for its owner's others, so this repeats. */
  void answerAll() {
    Map<Slot, List<AnswerStore.Answer>> issued = new LinkedHashMap<>();
    List<Claim> due;
    do {
      desk.reservations().settleAll();
      due = desk.reservations().takeDue();
      due.forEach(claim -> answer(claim, issued));
    } while (!due.isEmpty());
    issued.forEach(
        (slot, tokens) -> desk.answers().store(slot.plan(), slot.window(), Bytes.EMPTY, tokens));
    sentBefore.clear();
  }

  private void answer(Claim claim, Map<Slot, List<AnswerStore.Answer>> issued) {
    LocalMember seat = claim.seat;
    Checked<ReleaseTerms> terms =
        desk.admission().check(seat, claim.request.epoch(), claim.window());
    if (terms.isRefused()) {
      desk.reservations().refuse(claim, terms.refusal());
      return;
    }
    Bytes token;
    try {
      token =
          new TokenMaker(context.random())
              .makeForTrustees(new TokenMaker.Part(claim, terms.value()));
    } catch (WeakKeyException e) {
      desk.reservations().refuse(claim, Refusal.NO_TRUSTED_TRUSTEE);
      return;
    }
    String stream = seat.entry().stream();
    // The floor is all that a controller knows of the population.
    desk.journal()
        .record(
            seat.owner().account(),
            stream,
            terms.value().purpose(),
            claim.window(),
            seat.plan().plan().floor(),
            context.now());
    issued
        .computeIfAbsent(new Slot(seat.plan().id(), claim.window()), unused -> new ArrayList<>())
        .add(new AnswerStore.Answer(Bytes.utf8(stream), token));
    desk.reservations().free(claim);
    context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    OutgoingRecord message = desk.replies().token(seat.plan(), token);
    if (claim.status == Claim.Status.NEW) {
      desk.replies().send(message);
    } else {
      // Its request was deferred, and will not be read again after a crash.
      context.outbox().add(message);
    }
  }
}
