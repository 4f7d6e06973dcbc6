package io.zeph.controller.internal.trustee.masks;

import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.controller.internal.trustee.core.TrusteePlan;
import io.zeph.controller.internal.trustee.core.TrusteePlans;
import io.zeph.controller.internal.trustee.core.TrusteeProtocol;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.MalformedException;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A trustee under the trustees protocol. For one member set of each window, it answers with what
 * takes its masks off the total. The table of states is in {@code TrusteeRuntime}.
 */
public final class MaskingProtocol implements TrusteeProtocol {
  private final PartyContext context;
  private final AnswerLog answerLog;
  private final Bytes id;
  private final Secret serviceSecret;
  private final PendingSets pending;
  private final AnswerStore answers;

  public MaskingProtocol(PartyContext context, AnswerLog answerLog) {
    this.context = context;
    this.answerLog = answerLog;
    id = answerLog.keys().publicKeys().id();
    serviceSecret = answerLog.keys().agree(context.service().keys());
    pending = new PendingSets(context);
    answers = new AnswerStore(context);
  }

  @Override
  public TrusteePlan adopt(Bytes planId, Plan plan, PlanRoster roster, TrusteePlans plans) {
    PrivateKeys keys = answerLog.keys();
    return new MaskingPlan(
        context,
        planId,
        plan,
        roster,
        plans.secrets(),
        keys.publicKeys(),
        TrusteePlans.positionOf(keys.publicKeys(), plan));
  }

  @Override
  public boolean receive(byte[] message, TrusteePlans plans, Consumer<OutgoingRecord> replies) {
    boolean own = SetPart.FORMAT.matches(message);
    if (own) {
      onPart(SetPart.Received.of(message), plans, replies);
    }
    return own;
  }

  /**
   * Answers sets that waited for their window. No input would bring those answers back after a
   * crash.
   */
  @Override
  public void cleanUp(TrusteePlans plans) {
    pending.expire();
    pending
        .headers()
        .forEach(
            (setHash, header) ->
                consider(header, setHash, plans.find(header.plan(), MaskingPlan.class))
                    .ifPresent(answer -> context.outbox().add(addressed(header, answer))));
  }

  @Override
  public int openWindows() {
    return pending.count();
  }

  private void onPart(
      SetPart.Received received, TrusteePlans plans, Consumer<OutgoingRecord> replies) {
    SetPart part = received.part();
    SetPart.Header header = part.header();
    if (!header.trustees().contains(id) || plans.isRetired(header.plan())) {
      return;
    }
    if (!received.isSignedBy(context.service().keys())) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      return;
    }
    Bytes setHash = received.setHash();
    MaskingPlan held = plans.find(header.plan(), MaskingPlan.class);
    boolean last = part.number() == header.parts().size() - 1;
    Optional<Bytes> reply = Optional.empty();
    if (answerLog.hasAnswered(header.plan(), header.window())) {
      reply = last ? Optional.of(repeat(header, setHash)) : reply;
    } else if (plans.isPending(header.plan()) && !plans.lacksRoster(header.plan())) {
      plans.park(header.plan(), received.message().toArray());
    } else if (held == null) {
      reply = last ? Optional.of(refusal(header, setHash, Refusal.UNKNOWN_PLAN, List.of())) : reply;
    } else if (part.descriptors().size() > SetPart.MAX_DESCRIPTORS
        || !held.fits(header.parts().size())) {
      throw new MalformedException("a set is larger than its roster");
    } else {
      pending.add(received);
      reply = consider(header, setHash, held);
    }
    reply.ifPresent(message -> replies.accept(addressed(header, message)));
  }

  /**
   * Answers a set once it is whole and its window has begun. After lost commits, a trustee refuses
   * all windows up to the present, which would not cover an answer for a later one.
   */
  private Optional<Bytes> consider(
      SetPart.Header header, Bytes setHash, @Nullable MaskingPlan held) {
    if (header.window().start() > context.now() + TimeBounds.CLOCK_SKEW_MILLIS) {
      return Optional.empty();
    }
    Optional<List<Descriptor>> set = pending.whole(setHash, header.parts().size());
    if (set.isEmpty()) {
      return Optional.empty();
    }
    pending.remove(setHash);
    List<Integer> wrongTags = new ArrayList<>();
    Checked<Bytes> answer = answer(header, setHash, held, set.get(), wrongTags);
    return Optional.of(
        answer.isRefused()
            ? refusal(header, setHash, answer.refusal(), wrongTags)
            : answer.value());
  }

  private Checked<Bytes> answer(
      SetPart.Header header,
      Bytes setHash,
      @Nullable MaskingPlan held,
      List<Descriptor> set,
      List<Integer> wrongTags) {
    if (held == null) {
      return Checked.refuse(Refusal.UNKNOWN_PLAN);
    }
    Window window = header.window();
    Refusal refusal = held.check(window);
    if (refusal != null) {
      return Checked.refuse(refusal);
    }
    if (answerLog.hasAnswered(header.plan(), window)) {
      return Checked.refuse(Refusal.ALREADY_ANSWERED);
    }
    if (answerLog.mayHaveForgotten(window)) {
      return Checked.refuse(Refusal.BEFORE_RESTORE);
    }
    Checked<long[]> values = held.unmask(window, set, wrongTags);
    return values.isRefused()
        ? Checked.refuse(values.refusal())
        : commit(header, setHash, held.plan(), values.value());
  }

  private Checked<Bytes> commit(SetPart.Header header, Bytes setHash, Plan plan, long[] values) {
    Window window = header.window();
    PublicKeys recipient = plan.recipient();
    Bytes sealedPad;
    try {
      sealedPad =
          recipient == null
              ? Bytes.EMPTY
              : RecipientPad.add(
                  recipient, header.plan(), window.start(), values, context.random());
    } catch (WeakKeyException e) {
      return Checked.refuse(Refusal.INVALID_PLAN);
    }
    Bytes answer =
        tagged(
            new TrusteeAnswer(
                header.plan(),
                id,
                window.start(),
                setHash,
                null,
                Words.wrap(values),
                sealedPad,
                List.of()));
    answerLog.record(header.plan(), window);
    answers.store(
        header.plan(),
        plan.lateMillis(),
        window,
        setHash,
        List.of(new AnswerStore.Answer(id, answer)));
    context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    return Checked.accept(answer);
  }

  /** Only ever the stored bytes: fresh noise would average away. */
  private Bytes repeat(SetPart.Header header, Bytes setHash) {
    Bytes answer = answers.find(header.plan(), header.window(), setHash).get(id);
    if (answer == null) {
      return refusal(header, setHash, Refusal.ALREADY_ANSWERED, List.of());
    }
    context.counters().add(PartyCounters.Event.TOKENS_RESENT);
    return answer;
  }

  private Bytes refusal(
      SetPart.Header header, Bytes setHash, Refusal refusal, List<Integer> wrongTags) {
    context.counters().add(refusal);
    return tagged(
        new TrusteeAnswer(
            header.plan(),
            id,
            header.window().start(),
            setHash,
            refusal,
            Words.EMPTY,
            Bytes.EMPTY,
            wrongTags));
  }

  private Bytes tagged(TrusteeAnswer answer) {
    MacKey channel = MacKey.of(Channel.key(serviceSecret, answer.plan(), id));
    return Bytes.of(TrusteeAnswer.FORMAT.encodeTagged(answer, channel::hmac));
  }

  private OutgoingRecord addressed(SetPart.Header header, Bytes message) {
    return new OutgoingRecord(context.settings().topics().replies(), header.route(), message);
  }
}
