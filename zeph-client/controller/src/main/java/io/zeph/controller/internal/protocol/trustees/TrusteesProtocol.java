package io.zeph.controller.internal.protocol.trustees;

import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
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
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A controller with trustees. It answers a request at once, with one stream's token under a mask
 * for each trustee. The trustees check the member set, so here a set only says that a window has
 * closed.
 */
public final class TrusteesProtocol implements TokenIssuer {
  private record PlanWindow(HeldPlan plan, Window window) {}

  private final TokenContext tokens;
  private final PartyContext context;
  private final Set<Claim> due = new LinkedHashSet<>();
  private final Map<PlanWindow, List<AnswerStore.Answer>> issued = new LinkedHashMap<>();

  private TrusteesProtocol(TokenContext tokens) {
    this.tokens = tokens;
    this.context = tokens.party();
  }

  public static ControllerProtocol create(TokenContext tokens) {
    PlanDelivery.OwnEntries plans = (id, plan) -> new TrusteesPlan(tokens.party(), id, plan);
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
  public Bytes senderOf(LocalMember member) {
    return Bytes.utf8(member.entry().stream());
  }

  @Override
  public boolean issueDue() {
    List<Claim> taken = due.stream().filter(claim -> claim.held() != null).toList();
    due.clear();
    taken.forEach(this::issue);
    return !taken.isEmpty();
  }

  @Override
  public void finishBatch() {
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

  private void issue(Claim claim) {
    Checked<StreamToken> stream = tokens.authorize(claim);
    if (stream.isRefused()) {
      tokens.reservations().refuse(claim, stream.refusal());
      return;
    }
    TrusteesPlan plan = (TrusteesPlan) claim.member().plan();
    Bytes token;
    try {
      token = compute(plan, stream.value());
    } catch (WeakKeyException e) {
      tokens.reservations().refuse(claim, Refusal.NO_TRUSTED_TRUSTEE);
      return;
    }

    // The floor is all that a controller knows of the population.
    tokens.spend(stream.value(), plan.plan().floor());
    issued
        .computeIfAbsent(new PlanWindow(plan, claim.window()), unused -> new ArrayList<>())
        .add(new AnswerStore.Answer(senderOf(claim.member()), token));
    context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    tokens.reservations().finish(claim, tokens.replies().token(plan, token));
  }

  /** Throws {@link WeakKeyException} if a trustee could not keep a mask secret. */
  private Bytes compute(TrusteesPlan plan, StreamToken stream) {
    SecureRandom random = context.random();
    LocalMember member = stream.member();
    HostedOwner owner = member.owner();
    Window window = stream.window();
    List<TrusteeKey> keys = plan.keysOf(member.participant());
    byte[] drawn = new byte[Descriptor.SALT_LENGTH];
    random.nextBytes(drawn);
    Bytes salt = Bytes.of(drawn);
    boolean proves = stream.givesHolderBits();
    Bytes hash =
        Descriptor.hash(
            plan.id(),
            window,
            member.index(),
            member.entry().leaf(owner.name(), owner.id()),
            salt,
            proves);

    TokenDraft draft = new TokenDraft(plan.plan().outputWidth());
    StreamToken.addKeys(stream.claim(), stream.terms(), draft);
    stream.addDistortionsAndPseudonyms(draft.values(), random);
    if (proves) {
      stream.addHolderBits(draft.values());
    }
    keys.forEach(key -> key.addMask(hash, draft.values()));

    Descriptor descriptor =
        new Descriptor(
            member.index(), salt, keys.stream().map(key -> key.tag(hash)).toList(), proves);
    Nonce nonce = Nonce.random(random);
    MaskedToken token =
        new MaskedToken(
            plan.id(), owner.id(), window.start(), descriptor, nonce, Words.wrap(draft.values()));
    return draft.encode(MaskedToken.FORMAT, token, nonce, member.participant().channel());
  }
}
