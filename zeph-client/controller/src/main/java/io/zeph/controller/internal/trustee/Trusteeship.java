package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.Context;
import io.zeph.controller.internal.Counters;
import io.zeph.controller.internal.Outgoing;
import io.zeph.controller.internal.Station;
import io.zeph.controller.internal.round.Answers;
import io.zeph.controller.internal.spend.Account;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.shared.internal.message.Broadcast;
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
import org.jspecify.annotations.Nullable;

/** A trustee's side of the protocol for a window. The caller commits what this writes. */
public final class Trusteeship implements Station.State {
  private final Context context;
  private final Logbook logbook;
  private final Bytes id;
  private final Secret serviceSecret;
  private final Mandates mandates;
  private final PendingSets pending;
  private final Answers answers;
  private List<Outgoing> replies = new ArrayList<>();

  public Trusteeship(Context context) {
    this.context = context;
    logbook = new Logbook(context);
    id = logbook.keys().publicKeys().id();
    serviceSecret = logbook.keys().agree(context.service().keys());
    mandates = new Mandates(context, logbook.keys());
    pending = new PendingSets(context);
    answers = new Answers(context);
  }

  public String certificateRequest(String name) {
    return logbook.keys().certificateRequestPem(Role.TRUSTEE, name);
  }

  @Override
  public void receive(byte[] message) {
    try {
      if (SetPart.FORMAT.matches(message)) {
        onPart(SetPart.FORMAT.decode(message));
      } else {
        onBroadcast(Broadcast.FORMAT.decode(message));
      }
    } catch (MalformedException e) {
      context.counters().add(Counters.Event.MESSAGES_MALFORMED);
    }
  }

  @Override
  public List<Outgoing> finishBatch() {
    List<Outgoing> taken = replies;
    replies = new ArrayList<>();
    return taken;
  }

  @Override
  public void cleanUp() {
    answers.expire();
    pending.expire();
    mandates.prune();
    pending.headers().forEach(header -> consider(header, header.hash()));
  }

  /** A trustee promises nothing ahead, and checks certificates for each set. */
  @Override
  public void recheckAll() {}

  @Override
  public Station.Size size() {

    return new Station.Size(
        mandates.acquaintances(), mandates.seats(), mandates.all().size(), pending.count());
  }

  @Override
  public void close() {
    mandates.close();
  }

  private void onBroadcast(Broadcast broadcast) {
    if (!(broadcast instanceof Broadcast.Retire retire)) {
      mandates.receive(broadcast);
    } else if (mandates.onRetire(retire)) {
      answers.forget(retire.plan());
    }
  }

  private void onPart(SetPart part) {
    SetPart.Header header = part.header();
    if (!header.trustees().contains(id) || mandates.isRetired(header.plan())) {
      return;
    }
    if (!part.isSignedBy(context.service().keys())) {
      context.counters().add(Counters.Event.MESSAGES_FORGED);
      return;
    }
    Bytes setHash = header.hash();
    if (!logbook.hasAnswered(header.plan(), header.window())) {
      pending.add(setHash, part);
      consider(header, setHash);
    } else if (part.number() == header.parts().size() - 1) {
      repeat(header, setHash);
    }
  }

  /** A restore can only make up for answers that were not ahead of the clock, so those wait. */
  private void consider(SetPart.Header header, Bytes setHash) {
    if (header.window().start() > context.now() + Account.CLOCK_SKEW_MILLIS) {
      return;
    }
    pending
        .whole(setHash, header.parts().size())
        .ifPresent(
            set -> {
              pending.remove(setHash);
              Refusal refusal = answer(header, setHash, set);
              if (refusal != null) {
                refuse(header, setHash, refusal);
              }
            });
  }

  private @Nullable Refusal answer(SetPart.Header header, Bytes setHash, List<Descriptor> set) {
    Mandate mandate = mandates.find(header.plan());
    if (mandate == null) {
      return Refusal.UNKNOWN_PLAN;
    }
    Window window = header.window();
    Refusal refusal = mandate.check(window);
    if (refusal != null) {
      return refusal;
    }
    if (logbook.hasAnswered(header.plan(), window)) {
      return Refusal.ALREADY_ANSWERED;
    }
    if (logbook.mayHaveForgotten(window)) {
      return Refusal.BEFORE_RESTORE;
    }
    Checked<long[]> values = mandate.unmask(window, set);
    return values.isRefused()
        ? values.refusal()
        : commit(header, setHash, mandate.plan(), values.value());
  }

  private @Nullable Refusal commit(SetPart.Header header, Bytes setHash, Plan plan, long[] values) {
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
      return Refusal.INVALID_PLAN;
    }
    Bytes answer =
        tagged(
            new TrusteeAnswer(
                header.plan(), id, window.start(), setHash, null, Words.wrap(values), sealedPad));
    logbook.record(header.plan(), window);
    answers.store(header.plan(), window, setHash, List.of(new Answers.Answer(id, answer)));
    context.counters().add(Counters.Event.TOKENS_ISSUED);
    send(header, answer);
    return null;
  }

  /** Only ever the stored bytes: fresh noise would average away. */
  private void repeat(SetPart.Header header, Bytes setHash) {
    Bytes answer = answers.find(header.plan(), header.window(), setHash).get(id);
    if (answer == null) {
      refuse(header, setHash, Refusal.ALREADY_ANSWERED);
    } else {
      context.counters().add(Counters.Event.TOKENS_RESENT);
      send(header, answer);
    }
  }

  private void refuse(SetPart.Header header, Bytes setHash, Refusal refusal) {
    context.counters().add(refusal);
    send(
        header,
        tagged(
            new TrusteeAnswer(
                header.plan(),
                id,
                header.window().start(),
                setHash,
                refusal,
                Words.EMPTY,
                Bytes.EMPTY)));
  }

  private Bytes tagged(TrusteeAnswer answer) {
    MacKey channel = MacKey.of(Channel.key(serviceSecret, answer.plan(), id));
    return Bytes.of(TrusteeAnswer.FORMAT.encodeTagged(answer, channel::hmac));
  }

  private void send(SetPart.Header header, Bytes message) {
    replies.add(new Outgoing(context.settings().topics().replies(), header.route(), message));
  }
}
