package io.zeph.controller.internal.protocol.trustees;

import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PlanDelivery;
import io.zeph.controller.internal.protocol.ControllerProtocol;
import io.zeph.controller.internal.protocol.NamedTrustees;
import io.zeph.controller.internal.token.Claim;
import io.zeph.controller.internal.token.StreamToken;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.controller.internal.token.TokenDraft;
import io.zeph.controller.internal.token.TokenIssuer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.MaskedToken;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Chunks;
import io.zeph.shared.internal.wire.Words;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A controller with trustees. It answers requests at once, with the streams' tokens under a mask
 * for each trustee. The trustees check the member set, so here a set only says that a window has
 * closed.
 */
public final class TrusteesProtocol implements TokenIssuer {
  private record PlanWindow(HeldPlan plan, Window window) {}

  private record PartyWindow(Participant participant, Window window) {}

  private final TokenContext tokens;
  private final PartyContext context;
  private final SentTokens sent;
  private final Set<Claim> due = new LinkedHashSet<>();
  private final Map<PlanWindow, List<AnswerStore.Answer>> issued = new LinkedHashMap<>();

  private TrusteesProtocol(TokenContext tokens) {
    this.tokens = tokens;
    this.context = tokens.party();
    this.sent = new SentTokens(tokens);
  }

  public static ControllerProtocol create(TokenContext tokens, OwnerStore owners) {
    PlanDelivery.OwnEntries plans =
        (id, plan) -> new TrusteesPlan(tokens.party(), owners, id, plan);
    return new ControllerProtocol(new NamedTrustees(), plans, new TrusteesProtocol(tokens));
  }

  @Override
  public boolean issuesAtOnce() {
    return true;
  }

  @Override
  public void onAccepted(Claim claim) {
    due.add(claim);
  }

  @Override
  public void onFreed(Claim claim) {
    due.remove(claim);
  }

  @Override
  public boolean resend(LocalMember member, Request request) {
    return sent.resend(member, request);
  }

  @Override
  public boolean issueDue() {
    Map<PartyWindow, List<Claim>> taken = new LinkedHashMap<>();
    due.stream()
        .filter(claim -> claim.held() != null)
        .forEach(
            claim ->
                taken
                    .computeIfAbsent(
                        new PartyWindow(claim.member().participant(), claim.window()),
                        unused -> new ArrayList<>())
                    .add(claim));
    due.clear();
    taken.forEach((key, claims) -> issue(key.participant(), key.window(), claims));
    return !taken.isEmpty();
  }

  @Override
  public void finishBatch() {
    sent.finishBatch();
    issued.forEach(
        (key, answers) ->
            tokens
                .answers()
                .store(
                    key.plan().id(),
                    key.plan().plan().lateMillis(),
                    key.window(),
                    Bytes.EMPTY,
                    answers));
    issued.clear();
  }

  private void issue(Participant participant, Window window, List<Claim> claims) {
    TrusteesPlan plan = (TrusteesPlan) participant.plan();
    List<TrusteeKey> keys;
    try {
      keys = plan.keysOf(participant);
    } catch (WeakKeyException e) {
      claims.forEach(claim -> tokens.reservations().refuse(claim, Refusal.NO_TRUSTED_TRUSTEE));
      return;
    }
    claims.sort(Comparator.comparingInt(claim -> claim.member().index()));
    List<StreamToken> streams = new ArrayList<>();
    for (Claim claim : claims) {
      Checked<StreamToken> stream = tokens.authorize(claim);
      if (stream.isRefused()) {
        tokens.reservations().refuse(claim, stream.refusal());
      } else {
        // The floor is all that a controller knows of the population.
        tokens.spend(stream.value(), plan.plan().floor());
        streams.add(stream.value());
      }
    }

    for (List<StreamToken> batch :
        Chunks.of(streams, Descriptor.mostMembers(plan.plan().outputWidth()))) {
      Bytes token = compute(participant, window, batch, keys);
      issued
          .computeIfAbsent(new PlanWindow(plan, window), unused -> new ArrayList<>())
          .add(new AnswerStore.Answer(participant.party().id(), token));
      context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
      tokens
          .reservations()
          .finish(
              batch.stream().map(StreamToken::claim).toList(), tokens.replies().token(plan, token));
    }
  }

  private Bytes compute(
      Participant participant, Window window, List<StreamToken> streams, List<TrusteeKey> keys) {
    SecureRandom random = context.random();
    HeldPlan plan = participant.plan();
    int width = plan.plan().outputWidth();
    TokenDraft batch = new TokenDraft(streams.size() * width);
    Map<Integer, Bytes> leaves = new LinkedHashMap<>();
    BitSet proving = new BitSet();
    for (StreamToken stream : streams) {
      TokenDraft own = new TokenDraft(width);
      if (stream.givesHolderBits()) {
        stream.addKeysAndHolderBits(own.values());
        proving.set(leaves.size());
      } else {
        StreamToken.addKeys(stream.claim(), stream.terms(), own);
      }
      stream.addDistortionsAndPseudonyms(own.values(), random);
      own.moveTo(batch, leaves.size() * width);
      leaves.put(stream.member().index(), stream.member().leaf());
    }
    byte[] salt = new byte[Descriptor.SALT_LENGTH];
    random.nextBytes(salt);
    Descriptor untagged =
        new Descriptor(
            List.copyOf(leaves.keySet()),
            Bytes.wrap(salt),
            List.of(),
            Bytes.wrap(proving.toByteArray()),
            Bytes.EMPTY);
    Bytes hash =
        untagged.hash(plan.id(), window, member -> Objects.requireNonNull(leaves.get(member)));
    keys.forEach(key -> key.addMask(hash, batch.values()));
    Nonce nonce = Nonce.random(random);
    MaskedToken token =
        new MaskedToken(
            plan.id(),
            participant.party().id(),
            window.start(),
            untagged.with(keys.stream().map(key -> key.tag(hash)).toList()),
            nonce,
            Words.wrap(batch.values()));
    return batch.encode(MaskedToken.FORMAT, token, nonce, participant.channel());
  }
}
