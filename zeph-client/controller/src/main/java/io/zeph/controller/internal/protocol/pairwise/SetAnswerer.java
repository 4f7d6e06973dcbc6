package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.token.Claim;
import io.zeph.controller.internal.token.StreamToken;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.controller.internal.token.TokenDraft;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.crypto.internal.release.RecipientPad;
import io.zeph.party.internal.runtime.AnswerStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Token;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers one MEMBERS message for all the parties of a host that it addresses. */
final class SetAnswerer {
  /** Fewer tokens are made sooner on one thread. */
  private static final int LEAST_IN_PARALLEL = 64;

  /** A party's streams in the set, which have passed every check and share one token. */
  private record Approved(Participant participant, List<StreamToken> streams) {}

  private final TokenContext tokens;
  private final PartyContext context;
  private final Precomputations precomputations;
  private final PairwisePlan plan;
  private final Window window;
  private final int attempt;
  private final BitSet members;
  private final BitSet provers;
  private final Bytes setHash;
  private final List<Approved> approved = new ArrayList<>();
  private final List<AnswerStore.Answer> issued = new ArrayList<>();
  private @Nullable MemberSet counted;
  private @Nullable Map<Bytes, Bytes> sentBefore;
  private @Nullable Set<Bytes> senders;

  SetAnswerer(
      TokenContext tokens,
      Precomputations precomputations,
      PairwisePlan plan,
      Broadcast.Members message,
      Bytes setHash) {
    this.tokens = tokens;
    this.context = tokens.party();
    this.precomputations = precomputations;
    this.plan = plan;
    this.window = message.window();
    this.attempt = message.attempt();
    this.members = BitSet.valueOf(message.set().asBuffer());
    this.provers = BitSet.valueOf(message.provers().asBuffer());
    this.setHash = setHash;
  }

  void answer(Collection<Participant> addressed) {
    addressed.forEach(this::decide);

    List<Optional<Bytes>> made =
        (approved.size() < LEAST_IN_PARALLEL ? approved.stream() : approved.parallelStream())
            .map(this::make)
            .toList();
    for (int i = 0; i < approved.size(); i++) {
      Approved next = approved.get(i);
      made.get(i)
          .ifPresentOrElse(
              token -> issue(next, token),
              () -> refuse(next.participant(), Refusal.INVALID_ROSTER));
    }
    tokens.answers().store(plan.id(), plan.plan().lateMillis(), window, setHash, issued);
  }

  private void decide(Participant participant) {
    int[] inSet = participant.seats().filter(members::get).toArray();
    if (inSet.length > 0) {
      Refusal refusal =
          hasSentToken(participant) ? resend(participant) : approve(participant, inSet);
      if (refusal != null) {
        refuse(participant, refusal);
      }
    }
  }

  private void refuse(Participant participant, Refusal refusal) {
    participant
        .seats()
        .filter(members::get)
        .forEach(member -> tokens.replies().refuse(participant, member, window, attempt, refusal));
  }

  private boolean hasSentToken(Participant participant) {
    // A token is stored in the commit that spends its streams' time. That spares reading the
    // others'.
    LocalMember only =
        participant.seatCount() == 1
            ? participant.member(participant.seats().findAny().orElseThrow())
            : null;
    if (only != null && !only.hasAnswered(window)) {
      return false;
    }
    if (senders == null) {
      senders = tokens.answers().find(plan.id(), window).keySet();
    }
    return senders.contains(participant.party().id());
  }

  private @Nullable Refusal resend(Participant participant) {
    if (sentBefore == null) {
      sentBefore = tokens.answers().find(plan.id(), window, setHash);
    }
    Bytes token = sentBefore.get(participant.party().id());
    if (token == null) {
      return Refusal.ALREADY_ANSWERED;
    }
    tokens.replies().resend(plan, token);
    return null;
  }

  /** A party answers for exactly its streams in the set, or not at all. */
  private @Nullable Refusal approve(Participant participant, int[] inSet) {
    List<StreamToken> streams = new ArrayList<>(inSet.length);
    for (int member : inSet) {
      Claim claim = tokens.reservations().reserved(participant, member, window, attempt);
      if (claim == null) {
        return participant.refusalWithoutClaim(member, window);
      }
      // Without counts it sends zeros, which would pass for holder bits among which others hide.
      if (provers.get(member) && claim.request().counts() == null) {
        return Refusal.INVALID_COUNTS;
      }
      Checked<StreamToken> stream = tokens.authorize(claim);
      if (stream.isRefused()) {
        return stream.refusal();
      }
      streams.add(stream.value());
    }
    Refusal refusal = counted().refusal();
    if (refusal == null) {
      approved.add(new Approved(participant, streams));
    }
    return refusal;
  }

  /**
   * Empty if a peer in the set, or the recipient, has a useless key. It changes nothing of another
   * party's, and so may run on any thread.
   */
  private Optional<Bytes> make(Approved token) {
    try {
      return Optional.of(compute(token.participant(), token.streams(), counted()));
    } catch (WeakKeyException e) {
      return Optional.empty();
    }
  }

  private Bytes compute(Participant participant, List<StreamToken> streams, MemberSet set) {
    SecureRandom random = context.random();
    TokenDraft draft = new TokenDraft(plan.plan().outputWidth());
    long[] values = draft.values();
    List<List<Bytes>> payloadKeys = new ArrayList<>();
    int countedStreams = 0;
    for (StreamToken stream : streams) {
      precomputations.addKeys(
          stream, set.opensBitsOf(stream.member().index()) && stream.givesHolderBits(), draft);
      stream.addDistortionsAndPseudonyms(values, random);
      stream.addPayloadKeys(payloadKeys);
      countedStreams += stream.member().counted() ? 1 : 0;
    }

    // A noisy plan has one stream of each owner.
    if (plan.plan().disclosure().noisy() && countedStreams > 0) {
      StreamToken first = streams.get(0);
      set.addNoiseShares(
          countedStreams, first.terms().map(), precomputations.of(first.claim()), values);
    }
    if (plan.isOfPopulation()) {
      set.addMasks(participant, values);
    }
    PublicKeys recipient = plan.plan().recipient();
    Bytes sealedPad =
        recipient == null
            ? Bytes.EMPTY
            : RecipientPad.add(recipient, plan.id(), window.start(), values, random);
    return draft.encode(
        words ->
            new Token(
                plan.id(),
                participant.party().id(),
                window.start(),
                setHash,
                Nonce.random(random),
                words,
                payloadKeys,
                sealedPad),
        participant.channel());
  }

  private void issue(Approved approval, Bytes token) {
    approval.streams().forEach(stream -> tokens.spend(stream, counted().owners()));
    issued.add(new AnswerStore.Answer(approval.participant().party().id(), token));
    context.counters().add(PartyCounters.Event.TOKENS_ISSUED);
    tokens.replies().send(tokens.replies().token(plan, token));
  }

  private MemberSet counted() {
    if (counted == null) {

      counted = new MemberSet(plan, window, members, provers, setHash, context);
    }
    return counted;
  }
}
