package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.ReadyBatch;
import io.zeph.shared.internal.message.RequestBatch;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Chunks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds messages for the transformer, and holds them until their transaction is committed. Equal
 * answers about one window share a message.
 */
public final class Replies {

  /** An answer without its streams, and how to send it. */
  private record Heading(ReadyBatch answer, String route, MacKey channel) {}

  /** The members of a yes or a deferral that is being gathered, and the first one's claim. */
  private record Gathering(Claim first, boolean deferred, List<Integer> members) {
    boolean fits(Claim claim, boolean defers) {
      return deferred == defers
          && first.member.participant().equals(claim.member.participant())
          && first.window().start() == claim.window().start()
          && first.attempt() == claim.attempt();
    }
  }

  /** Messages in the order in which they were begun. */
  private final class Queue {
    private final List<Supplier<List<OutgoingRecord>>> messages = new ArrayList<>();
    private final Map<Heading, List<Integer>> members = new HashMap<>();

    void add(Heading heading, int member) {
      Refusal refusal = heading.answer().refusal();
      if (refusal != null) {
        context.counters().add(refusal);
      }
      membersOf(heading).add(member);
    }

    List<Integer> membersOf(Heading heading) {
      return members.computeIfAbsent(
          heading,
          unused -> {
            List<Integer> gathered = new ArrayList<>();
            messages.add(
                () ->
                    Chunks.of(gathered, ReadyBatch.MAX_MEMBERS).stream()
                        .map(some -> tagged(heading, some))
                        .toList());
            return gathered;
          });
    }

    List<OutgoingRecord> take() {
      List<OutgoingRecord> taken = messages.stream().flatMap(each -> each.get().stream()).toList();
      messages.clear();
      members.clear();
      return taken;
    }
  }

  private final PartyContext context;
  private final String topic;
  private final Queue direct = new Queue();

  /** Those that go through the outbox. */
  private final Queue durable = new Queue();

  /** Most claims get the same answer as the one before. */
  private @Nullable Gathering recent;

  Replies(PartyContext context) {
    this.context = context;
    this.topic = context.settings().topics().replies();
  }

  public void send(OutgoingRecord message) {
    direct.messages.add(() -> List.of(message));
  }

  List<OutgoingRecord> take() {
    recent = null;
    return direct.take();
  }

  void save() {
    if (!durable.messages.isEmpty()) {
      durable.take().forEach(context.outbox()::add);
    }
  }

  void ready(Claim claim, boolean deferred) {
    if (recent == null || !recent.fits(claim, deferred)) {
      Heading heading =
          heading(claim.member.participant(), claim.window(), claim.attempt(), null, deferred);
      recent = new Gathering(claim, deferred, direct.membersOf(heading));
    }
    recent.members().add(claim.member.index());
  }

  void refuse(Claim claim, Refusal refusal, boolean mustSurviveCrash) {
    (mustSurviveCrash ? durable : direct)
        .add(
            heading(claim.member.participant(), claim.window(), claim.attempt(), refusal, false),
            claim.member.index());
  }

  public void refuse(
      Participant participant, int member, Window window, int attempt, Refusal refusal) {
    direct.add(heading(participant, window, attempt, refusal, false), member);
  }

  /** For requests under a plan that the party does not hold, or has no seat in. */
  void refuse(RequestBatch requests, MacKey channel, Refusal refusal) {
    Heading heading = heading(requests, channel, refusal);
    requests.streams().forEach(each -> direct.add(heading, each.member()));
  }

  void askForRoster(RequestBatch requests, MacKey channel) {
    context.outbox().add(tagged(heading(requests, channel, Refusal.UNKNOWN_PLAN), List.of()));
  }

  public void resend(HeldPlan plan, Bytes token) {
    context.counters().add(PartyCounters.Event.TOKENS_RESENT);
    send(token(plan, token));
  }

  public OutgoingRecord token(HeldPlan plan, Bytes token) {
    return new OutgoingRecord(topic, plan.plan().route(), token);
  }

  private static Heading heading(RequestBatch requests, MacKey channel, Refusal refusal) {
    return new Heading(
        new ReadyBatch(
            requests.plan(),
            requests.party(),
            requests.window().start(),
            List.of(),
            refusal,
            false,
            requests.attempt()),
        requests.route(),
        channel);
  }

  private static Heading heading(
      Participant participant,
      Window window,
      int attempt,
      @Nullable Refusal refusal,
      boolean deferred) {
    HeldPlan plan = participant.plan();
    return new Heading(
        new ReadyBatch(
            plan.id(),
            participant.party().id(),
            window.start(),
            List.of(),
            refusal,
            deferred,
            attempt),
        plan.plan().route(),
        participant.channel());
  }

  private OutgoingRecord tagged(Heading heading, List<Integer> members) {
    return new OutgoingRecord(
        topic,
        heading.route(),
        Bytes.wrap(
            ReadyBatch.FORMAT.encodeTagged(
                heading.answer().about(members), heading.channel()::hmac)));
  }
}
