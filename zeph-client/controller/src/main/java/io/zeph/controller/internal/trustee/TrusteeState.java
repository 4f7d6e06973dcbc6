package io.zeph.controller.internal.trustee;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.party.internal.journal.Recovery;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.party.internal.runtime.PartyRuntime;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.TrusteeAnswer;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.revocation.Notice;
import io.zeph.shared.internal.wire.MalformedException;
import io.zeph.shared.internal.wire.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A trustee's side of the protocol for a window. The caller commits what this writes. */
public final class TrusteeState implements PartyRuntime.State {
  private final PartyContext context;
  private final AnswerLog logbook;
  private final Bytes id;
  private final Secret serviceSecret;
  private final LightServer light;
  private final TrusteePlans mandates;
  private final PendingSets pending;
  private final AnswerStore answers;
  private List<OutgoingRecord> replies = new ArrayList<>();

  public TrusteeState(PartyContext context, Recovery how) {
    this.context = context;
    context.revocationExchange().load();
    logbook = new AnswerLog(context, how);
    id = logbook.keys().publicKeys().id();
    serviceSecret = logbook.keys().agree(context.service().keys());
    light = new LightServer(context, logbook);
    mandates = new TrusteePlans(context, logbook.keys(), light);
    pending = new PendingSets(context);
    answers = new AnswerStore(context);
  }

  public String certificateRequest(String name) {
    return logbook.keys().certificateRequestPem(Role.TRUSTEE, name);
  }

  @Override
  public void receive(byte[] message) {
    try {
      if (SetPart.FORMAT.matches(message)) {
        onPart(SetPart.Received.of(message));
      } else if (Dropouts.FORMAT.matches(message)) {
        onDropouts(Dropouts.FORMAT.decode(message));
      } else if (SignedAnnotation.FORMAT.matches(message)) {
        replies.addAll(light.register(SignedAnnotation.FORMAT.decode(message)));
      } else if (!Notice.FORMAT.matches(message)) {
        onBroadcast(message);
      } else if (context.revocationExchange().receive(message)) {
        recheckAll();
      }
    } catch (MalformedException e) {
      context.counters().add(PartyCounters.Event.MESSAGES_MALFORMED);
    }
  }

  @Override
  public List<OutgoingRecord> finishBatch() {
    List<OutgoingRecord> taken = replies;
    replies = new ArrayList<>();
    return taken;
  }

  @Override
  public void cleanUp() {
    context.revocationExchange().offerDue();
    answers.expire();
    pending.expire();
    mandates.prune();
    light.cleanUp();
    // No message that is read again after a crash would bring these answers back.
    pending
        .headers()
        .forEach(
            (setHash, header) ->
                consider(header, setHash)
                    .ifPresent(answer -> context.outbox().add(addressed(header, answer))));
  }

  /** A trustee promises nothing ahead, and only a light server remembers who is certified. */
  @Override
  public void recheckAll() {
    context.revocationExchange().save();
    for (TrusteePlan duty : mandates.all()) {
      if (duty instanceof LightServerPlan cohort) {
        cohort.recheckCertificates();
      }
    }
  }

  @Override
  public PartyRuntime.Size size() {

    return new PartyRuntime.Size(
        mandates.acquaintances(), mandates.seats(), mandates.all().size(), pending.count());
  }

  @Override
  public Optional<PartyRuntime.Suspension> suspension() {
    return logbook.suspension().map(cause -> new PartyRuntime.Suspension(0, cause));
  }

  @Override
  public void confirmAll() {
    logbook.confirm();
  }

  @Override
  public Secret seedOf(String keyId) {
    throw new IllegalStateException("a trustee holds no owner's key");
  }

  @Override
  public void close() {
    mandates.close();
  }

  private void onBroadcast(byte[] message) {
    Broadcast broadcast = Broadcast.FORMAT.decode(message);
    if (broadcast instanceof Broadcast.Renewals renewed) {
      if (mandates.find(renewed.plan()) instanceof LightServerPlan cohort) {
        light.renew(cohort, renewed.renewals());
      }
    } else if (!(broadcast instanceof Broadcast.Retire retire)) {
      mandates.receive(broadcast, message);
    } else if (mandates.onRetire(retire)) {
      answers.forget(retire.plan());
      light.end(retire.plan());
    }
  }

  private void onDropouts(Dropouts question) {
    if (!mandates.isRetired(question.plan())) {
      light
          .answer(
              question,
              mandates.find(question.plan()) instanceof LightServerPlan cohort ? cohort : null)
          .ifPresent(replies::add);
    }
  }

  private @Nullable MaskingPlan mandateOf(SetPart.Header header) {
    return mandates.find(header.plan()) instanceof MaskingPlan mandate ? mandate : null;
  }

  private void onPart(SetPart.Received received) {
    SetPart part = received.part();
    SetPart.Header header = part.header();
    if (!header.trustees().contains(id) || mandates.isRetired(header.plan())) {
      return;
    }
    if (!received.isSignedBy(context.service().keys())) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      return;
    }
    Bytes setHash = received.setHash();
    MaskingPlan mandate = mandateOf(header);
    boolean last = part.number() == header.parts().size() - 1;
    Optional<Bytes> reply = Optional.empty();
    if (logbook.hasAnswered(header.plan(), header.window())) {
      reply = last ? Optional.of(repeat(header, setHash)) : reply;
    } else if (mandate == null) {
      reply = last ? Optional.of(refusal(header, setHash, Refusal.UNKNOWN_PLAN, List.of())) : reply;
    } else if (part.descriptors().size() > SetPart.MAX_DESCRIPTORS
        || !mandate.fits(header.parts().size())) {
      throw new MalformedException("a set is larger than its roster");
    } else {
      pending.add(received);
      reply = consider(header, setHash);
    }
    reply.ifPresent(message -> replies.add(addressed(header, message)));
  }

  /** A restore can only make up for answers that were not ahead of the clock, so those wait. */
  private Optional<Bytes> consider(SetPart.Header header, Bytes setHash) {
    if (header.window().start() > context.now() + TimeBounds.CLOCK_SKEW_MILLIS) {
      return Optional.empty();
    }
    Optional<List<Descriptor>> set = pending.whole(setHash, header.parts().size());
    if (set.isEmpty()) {
      return Optional.empty();
    }
    pending.remove(setHash);
    List<Integer> wrongTags = new ArrayList<>();
    Checked<Bytes> answer = answer(header, setHash, set.get(), wrongTags);
    return Optional.of(
        answer.isRefused()
            ? refusal(header, setHash, answer.refusal(), wrongTags)
            : answer.value());
  }

  private Checked<Bytes> answer(
      SetPart.Header header, Bytes setHash, List<Descriptor> set, List<Integer> wrongTags) {
    MaskingPlan mandate = mandateOf(header);
    if (mandate == null) {
      return Checked.refuse(Refusal.UNKNOWN_PLAN);
    }
    Window window = header.window();
    Refusal refusal = mandate.check(window);
    if (refusal != null) {
      return Checked.refuse(refusal);
    }
    if (logbook.hasAnswered(header.plan(), window)) {
      return Checked.refuse(Refusal.ALREADY_ANSWERED);
    }
    if (logbook.mayHaveForgotten(window)) {
      return Checked.refuse(Refusal.BEFORE_RESTORE);
    }
    Checked<long[]> values = mandate.unmask(window, set, wrongTags);
    return values.isRefused()
        ? Checked.refuse(values.refusal())
        : commit(header, setHash, mandate.plan(), values.value());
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
    logbook.record(header.plan(), window);
    answers.store(header.plan(), window, setHash, List.of(new AnswerStore.Answer(id, answer)));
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
