package io.zeph.controller.internal.round;

import io.zeph.controller.internal.budget.ReleaseLog;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PolicyEnforcer;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers one MEMBERS message for all the controllers of a host that it addresses. */
final class SetAnswerer {
  /** Fewer tokens are made sooner on one thread. */
  private static final int LEAST_IN_PARALLEL = 64;

  /** A token that has passed every check. */
  private record Order(Participant participant, List<TokenMaker.Part> parts) {}

  /** The parts of a host that an answer needs. */
  record Desk(
      PartyContext context,
      PolicyEnforcer admission,
      Reservations reservations,
      ReleaseLog journal,
      AnswerStore answers,
      Replies replies,
      ClosedWindows closed) {}

  private final Desk desk;
  private final PartyContext context;
  private final HeldPlan plan;
  private final Broadcast.Members message;
  private final Window window;
  private final BitSet members;
  private final BitSet provers;
  private final Bytes setHash;
  private final List<Order> orders = new ArrayList<>();
  private final List<AnswerStore.Answer> issued = new ArrayList<>();
  private @Nullable MemberSet counted;
  private @Nullable Map<Bytes, Bytes> sentBefore;

  SetAnswerer(Desk desk, HeldPlan plan, Broadcast.Members message) {
    this.desk = desk;
    this.context = desk.context();
    this.plan = plan;
    this.message = message;
    this.window = message.window();
    // With trustees no set is ever answered, and the message only says that the window has closed.
    this.members = plan.hasTrustees() ? new BitSet() : BitSet.valueOf(message.set().asBuffer());
    this.provers = BitSet.valueOf(message.provers().asBuffer());
    this.setHash = message.setHash();
  }

  void run() {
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
    addressed.forEach(this::answer);
    List<Optional<Bytes>> tokens =
        (orders.size() < LEAST_IN_PARALLEL ? orders.stream() : orders.parallelStream())
            .map(this::make)
            .toList();
    for (int i = 0; i < orders.size(); i++) {
      Order order = orders.get(i);
      tokens
          .get(i)
          .ifPresentOrElse(
              token -> issue(order, token),
              () ->
                  order.parts().forEach(part -> refuse(part.claim().seat, Refusal.INVALID_ROSTER)));
    }
    addressed.forEach(this::close);
    desk.answers().store(plan.id(), window, setHash, issued);
  }

  private void answer(Participant participant) {
    List<LocalMember> inSet = new ArrayList<>(1);
    boolean answered = false;
    for (LocalMember seat : participant.seats()) {
      if (members.get(seat.member())) {
        inSet.add(seat);
      }
      answered |= seat.owner().account().hasAnswered(seat.entry().stream(), plan.series(), window);
    }
    if (!inSet.isEmpty()) {
      Refusal refusal = answered ? resend(participant) : order(participant, inSet);
      if (refusal != null) {
        inSet.forEach(seat -> refuse(seat, refusal));
      }
    }
  }

  private void refuse(LocalMember seat, Refusal refusal) {
    desk.replies().send(desk.replies().refusal(seat, window, refusal));
  }

  private void close(Participant participant) {
    for (LocalMember seat : participant.seats()) {
      Claim claim = desk.reservations().find(seat, window.start());
      if (claim != null) {
        desk.reservations().free(claim);
      }
    }
    desk.closed().close(participant, window);
  }

  private @Nullable Refusal resend(Participant participant) {
    if (sentBefore == null) {
      sentBefore = desk.answers().find(plan.id(), window, setHash);
    }
    Bytes token = sentBefore.get(participant.owner().id());
    if (token == null) {
      return Refusal.ALREADY_ANSWERED;
    }
    context.counters().add(PartyCounters.Event.TOKENS_RESENT);
    desk.replies().send(desk.replies().token(plan, token));
    return null;
  }

  /** Answers for exactly the controller's streams in the set, or not at all. */
  private @Nullable Refusal order(Participant participant, List<LocalMember> inSet) {
    List<TokenMaker.Part> parts = new ArrayList<>(inSet.size());
    for (LocalMember seat : inSet) {
      Claim claim = reservedClaim(seat);
      if (claim == null) {
        return Refusal.NOT_RESERVED;
      }
      // Its zeros would pass for bits among which others hide.
      if (provers.get(seat.member()) && claim.request.counts() == null) {
        return Refusal.INVALID_COUNTS;
      }
      Checked<ReleaseTerms> terms = desk.admission().check(seat, claim.request.epoch(), window);
      if (terms.isRefused()) {
        return terms.refusal();
      }
      parts.add(new TokenMaker.Part(claim, terms.value()));
    }
    Refusal refusal = counted().refusal();
    if (refusal == null) {
      orders.add(new Order(participant, parts));
    }
    return refusal;
  }

  /** Touches nothing of another controller's but the set, and so may run on any thread. */
  private Optional<Bytes> make(Order order) {
    try {
      return Optional.of(
          new TokenMaker(context.random()).make(order.participant(), order.parts(), counted()));
    } catch (WeakKeyException e) {
      return Optional.empty();
    }
  }

  private void issue(Order order, Bytes token) {
    HostedOwner owner = order.participant().owner();
    for (TokenMaker.Part part : order.parts()) {
      ReleaseTerms terms = part.terms();
      desk.journal()
          .record(
              owner.account(),
              terms.stream().name(),
              terms.purpose(),
              window,
              counted().owners(),
              context.now());
    }
    issued.add(new AnswerStore.Answer(owner.id(), token));
    context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    desk.replies().send(desk.replies().token(plan, token));
  }

  private @Nullable Claim reservedClaim(LocalMember seat) {
    Claim claim = desk.reservations().find(seat, window.start());
    if (claim != null && claim.held == null) {
      desk.reservations().settle(seat.owner());
    }
    return claim != null && claim.held != null && claim.window().equals(window) ? claim : null;
  }

  private MemberSet counted() {
    if (counted == null) {
      plan.prepareMasks();
      counted = new MemberSet(plan, window, members, provers, setHash, context);
    }
    return counted;
  }
}
