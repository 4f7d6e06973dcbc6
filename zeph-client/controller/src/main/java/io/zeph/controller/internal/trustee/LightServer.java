package io.zeph.controller.internal.trustee;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.report.DeviceKey;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Channel;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Dropouts;
import io.zeph.shared.internal.message.KeyReceipt;
import io.zeph.shared.internal.message.LightAnswer;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A trustee's side of the two-server protocol. The caller commits what this writes, and then sends
 * its replies.
 */
public final class LightServer {
  private static final int DEVICE_SECRET_LENGTH = 32;

  private final PartyContext context;
  private final PrivateKeys keys;
  private final Bytes id;
  private final Secret serviceSecret;
  private final DerivedKeys ring;
  private final RoundStore book;
  private final AnswerStore answers;

  public LightServer(PartyContext context, AnswerLog logbook) {
    this.context = context;
    keys = logbook.keys();
    id = keys.publicKeys().id();
    serviceSecret = keys.agree(context.service().keys());
    ring = new DerivedKeys(keys.seed());
    book = new RoundStore(context, logbook);
    answers = new AnswerStore(context);
  }

  /** Takes on a plan. Members have distinct streams, and their owners are numbered from 0. */
  public LightServerPlan adopt(Bytes planId, Plan plan, List<LightServerPlan.Member> members) {
    return new LightServerPlan(context, planId, plan, members, ring, book);
  }

  /**
   * Answers a question, unless it is forged or for another. The cohort is null if the plan is
   * unknown.
   */
  public Optional<OutgoingRecord> answer(Dropouts question, @Nullable LightServerPlan cohort) {
    if (!question.lightServer().equals(id)) {
      return Optional.empty();
    }
    Bytes setHash = question.setHash();
    MacKey channel = MacKey.of(Channel.key(serviceSecret, question.plan(), id));
    if (!channel.verifyHmac(setHash.toArray(), setHash.length(), question.tag().toArray())) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      return Optional.empty();
    }
    // Only ever the stored bytes: fresh noise would average away.
    Bytes answer = answers.find(question.plan(), question.round(), setHash).get(id);
    if (answer != null) {
      context.counters().add(PartyCounters.Event.TOKENS_RESENT);
    } else {
      answer = answerAnew(question, cohort, setHash, channel);
    }
    return Optional.of(reply(question.route(), answer));
  }

  /** Gives a receipt for each device of a stream that has this light server. It stores nothing. */
  List<OutgoingRecord> register(SignedAnnotation signed) {
    Annotation annotation = signed.annotation();
    List<Registration> own =
        annotation.registrations().stream().filter(each -> each.lightServer().equals(id)).toList();
    if (own.isEmpty() || !Reports.isAvailable()) {
      return List.of();
    }
    Identity owner;
    try {
      owner = context.verify(annotation.certificate(), Role.OWNER);
    } catch (UntrustedException e) {
      context.counters().add(Refusal.CERTIFICATE_INVALID);
      return List.of();
    }
    if (!owner.keys().verify(SignedAnnotation.LABEL, signed.body(), signed.signature())) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      return List.of();
    }
    return own.stream()
        .flatMap(each -> receipt(owner, annotation.stream(), each).stream())
        .toList();
  }

  /** A signature is checked once, however many plans list it, and all processors help. */
  List<LightServerPlan.Member> withCheckedConsent(List<LightServerPlan.Member> members) {
    return members.parallelStream()
        .map(member -> isGiven(member, member.consent()) ? member : member.withoutConsent())
        .toList();
  }

  void renew(LightServerPlan cohort, List<Broadcast.Renewal> renewals) {
    renewals.parallelStream()
        .filter(each -> each.member() >= 0 && each.member() < cohort.size())
        .filter(each -> each.consent().span().holdsAt(context.now()))
        .filter(each -> isGiven(cohort.member(each.member()), each.consent()))
        .toList()
        .forEach(cohort::renew);
  }

  private boolean isGiven(LightServerPlan.Member member, @Nullable Consent consent) {
    if (consent == null || consent.span().expiresMillis() <= context.now()) {
      return false;
    }
    Bytes registration =
        Registration.context(
            context.settings().topics().deployment(),
            member.ownerName(),
            member.certificate().keysId(),
            member.stream(),
            member.device());
    return member.certificate().hasSigned(member.stream(), consent, registration, id);
  }

  void end(Bytes plan) {
    book.end(plan);
  }

  void cleanUp() {
    book.expire();
  }

  private Bytes answerAnew(
      Dropouts question, @Nullable LightServerPlan cohort, Bytes setHash, MacKey channel) {
    Window round = question.round();
    Bytes withoutBits = question.withoutBits();
    Checked<List<Bytes>> pads =
        cohort == null
            ? Checked.refuse(Refusal.UNKNOWN_PLAN)
            : cohort.open(
                round,
                BitSet.valueOf(question.members().asBuffer()),
                withoutBits == null ? null : BitSet.valueOf(withoutBits.asBuffer()));
    Bytes answer =
        Bytes.wrap(
            LightAnswer.FORMAT.encodeTagged(
                new LightAnswer(
                    question.plan(),
                    id,
                    round.start(),
                    setHash,
                    pads.refused(),
                    pads.isRefused() ? List.of() : pads.value()),
                channel::hmac));
    if (pads.isRefused()) {
      context.counters().add(pads.refusal());
    } else {
      answers.store(question.plan(), round, setHash, List.of(new AnswerStore.Answer(id, answer)));
      context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    }
    return answer;
  }

  /**
   * Two keys under one name would show their difference, so the key must be the one that is named.
   */
  private Optional<OutgoingRecord> receipt(
      Identity owner, String stream, Registration registration) {
    Registrant device = registration.device();
    Bytes sealedFor =
        Registration.context(
            context.settings().topics().deployment(),
            owner.name(),
            owner.keys().id(),
            stream,
            device);
    Optional<DeviceKey> key =
        keys.open(Registration.LABEL, sealedFor, registration.sealedKey())
            .filter(secret -> secret.length == DEVICE_SECRET_LENGTH)
            .map(Secret::of)
            .filter(secret -> Registrant.keyIdOf(secret).equals(device.keyId()))
            .map(DeviceKey::of);
    if (key.isEmpty()) {
      context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      return Optional.empty();
    }
    Bytes offset =
        ring.keys()
            .offset(ring.idOf(owner.keys().id(), device.name(owner.name(), stream)), key.get());
    KeyReceipt receipt = new KeyReceipt(id, stream, sealedFor, key.get().commitment(), offset);
    return Optional.of(
        reply(
            stream,
            Bytes.wrap(
                KeyReceipt.FORMAT.encodeTagged(
                    receipt, KeyReceipt.channel(serviceSecret, id)::hmac))));
  }

  private OutgoingRecord reply(String key, Bytes message) {
    return new OutgoingRecord(context.settings().topics().replies(), key, message);
  }
}
