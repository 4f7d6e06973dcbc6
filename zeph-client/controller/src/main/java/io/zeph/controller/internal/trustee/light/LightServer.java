package io.zeph.controller.internal.trustee.light;

import io.zeph.controller.internal.trustee.core.AnswerLog;
import io.zeph.controller.internal.trustee.core.CachedPeer;
import io.zeph.controller.internal.trustee.core.TrusteePlan;
import io.zeph.controller.internal.trustee.core.TrusteePlans;
import io.zeph.controller.internal.trustee.core.TrusteeProtocol;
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
import io.zeph.party.internal.plan.PlanRoster;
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
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.ReportTerms;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A trustee under the two-server protocol. It registers devices, and opens the total of one set of
 * them for each round.
 */
public final class LightServer implements TrusteeProtocol {
  private static final int DEVICE_SECRET_LENGTH = 32;

  private final PartyContext context;
  private final PrivateKeys keys;
  private final Bytes id;
  private final Secret serviceSecret;
  private final DerivedKeys derived;
  private final RoundStore rounds;
  private final AnswerStore answers;

  public LightServer(PartyContext context, AnswerLog answerLog) {
    this.context = context;
    keys = answerLog.keys();
    id = keys.publicKeys().id();
    serviceSecret = keys.agree(context.service().keys());
    derived = new DerivedKeys(keys.seed());
    rounds = new RoundStore(context, answerLog);
    answers = new AnswerStore(context);
  }

  /** Null unless the roster lists two-server devices, each of them once. */
  @Override
  public @Nullable TrusteePlan adopt(
      Bytes planId, Plan plan, PlanRoster roster, TrusteePlans plans) {
    if (roster.seats().size() != plan.seats()
        || !roster.seats().stream().allMatch(seat -> seat.reporter() != null)) {
      return null;
    }
    // A new owner costs a signature check, so all processors help.
    List<CachedPeer> peers =
        IntStream.range(0, plan.seats())
            .parallel()
            .mapToObj(member -> plans.peerOf(entryOf(roster, member)))
            .toList();
    List<LightServerPlan.Member> members = new ArrayList<>();
    Map<ReportTerms, ReportTerms> distinctTerms = new HashMap<>();
    for (int member = 0; member < plan.seats(); member++) {
      RosterEntry entry = entryOf(roster, member);
      Registrant device = Objects.requireNonNull(entry.device());
      CachedPeer certificate = peers.get(member);
      Registrant compact =
          new Registrant(
              distinctTerms.computeIfAbsent(device.terms(), same -> same), device.keyId());
      members.add(
          new LightServerPlan.Member(
              entry.stream(),
              roster.owners().of(member),
              certificate.identity().name(),
              certificate,
              compact,
              entry.consent()));
    }
    return roster.repeatsStream() || !Reports.isAvailable()
        ? null
        : adopt(planId, plan, withCheckedConsent(members));
  }

  @Override
  public boolean adoptsWithLedger() {
    return true;
  }

  private static RosterEntry entryOf(PlanRoster roster, int member) {
    return Objects.requireNonNull(roster.seats().get(member).reporter());
  }

  @Override
  public boolean receive(byte[] message, TrusteePlans plans, Consumer<OutgoingRecord> replies) {
    if (Dropouts.FORMAT.matches(message)) {
      Dropouts question = Dropouts.FORMAT.decode(message);
      if (!plans.isRetired(question.plan())) {
        answer(question, plans.find(question.plan(), LightServerPlan.class)).ifPresent(replies);
      }
      return true;
    }
    if (SignedAnnotation.FORMAT.matches(message)) {
      register(SignedAnnotation.FORMAT.decode(message)).forEach(replies);
      return true;
    }
    return false;
  }

  @Override
  public void onBroadcast(Broadcast broadcast, TrusteePlans plans) {
    if (broadcast instanceof Broadcast.Renewals renewed) {
      LightServerPlan held = plans.find(renewed.plan(), LightServerPlan.class);
      if (held != null) {
        renew(held, renewed.renewals());
      }
    }
  }

  @Override
  public void onRetire(Bytes plan) {
    rounds.end(plan);
  }

  @Override
  public void cleanUp(TrusteePlans plans) {
    rounds.expire();
  }

  /** Takes on a plan. Members have distinct streams, and their owners are numbered from 0. */
  public LightServerPlan adopt(Bytes planId, Plan plan, List<LightServerPlan.Member> members) {
    return new LightServerPlan(context, planId, plan, members, derived, rounds);
  }

  /** Answers a question, unless it is forged or for another. The plan is null if it is unknown. */
  public Optional<OutgoingRecord> answer(Dropouts question, @Nullable LightServerPlan held) {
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
      answer = answerAnew(question, held, setHash, channel);
    }
    return Optional.of(reply(question.route(), answer));
  }

  /** Gives a receipt for each device of a stream that has this light server. It stores nothing. */
  private List<OutgoingRecord> register(SignedAnnotation signed) {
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
  private List<LightServerPlan.Member> withCheckedConsent(List<LightServerPlan.Member> members) {
    return members.parallelStream()
        .map(member -> isGiven(member, member.consent()) ? member : member.withoutConsent())
        .toList();
  }

  private void renew(LightServerPlan held, List<Broadcast.Renewal> renewals) {
    renewals.parallelStream()
        .filter(each -> each.member() >= 0 && each.member() < held.size())
        .filter(each -> each.consent().span().holdsAt(context.now()))
        .filter(each -> isGiven(held.member(each.member()), each.consent()))
        .toList()
        .forEach(held::renew);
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

  private Bytes answerAnew(
      Dropouts question, @Nullable LightServerPlan held, Bytes setHash, MacKey channel) {
    Window round = question.round();
    Bytes withoutBits = question.withoutBits();
    Checked<List<Bytes>> pads =
        held == null
            ? Checked.refuse(Refusal.UNKNOWN_PLAN)
            : held.open(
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
      long lateMillis = Objects.requireNonNull(held).lateMillis();
      answers.store(
          question.plan(), lateMillis, round, setHash, List.of(new AnswerStore.Answer(id, answer)));
      context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    }
    return answer;
  }

  /**
   * The sealed key must be the one that the registration names. Receipts for two keys under one
   * name would reveal their difference.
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
        derived
            .keys()
            .offset(derived.idOf(owner.keys().id(), device.name(owner.name(), stream)), key.get());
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
