package io.zeph.controller.internal.protocol.proved;

import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.ControllerPlans;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.controller.internal.plan.PlanDelivery;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.controller.internal.protocol.ControllerProtocol;
import io.zeph.controller.internal.token.Claim;
import io.zeph.controller.internal.token.StreamToken;
import io.zeph.controller.internal.token.TokenContext;
import io.zeph.controller.internal.token.TokenIssuer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.wire.Words;
import java.util.BitSet;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A controller under a proved function. It answers a request with READY, and spends the window once
 * its set is fixed. In place of a token, the {@link ProofSender} then sends a proof.
 */
public final class ProvedProtocol implements TokenIssuer {
  private final TokenContext tokens;
  private final boolean restored;
  private @Nullable ProofSender sender;

  private ProvedProtocol(TokenContext tokens, boolean restored) {
    this.tokens = tokens;
    this.restored = restored;
  }

  /** Takes whether the ledger was a backup, or behind its journal. */
  public static ControllerProtocol create(
      TokenContext tokens, OwnerStore owners, boolean restored) {
    PlanDelivery.WholeRoster plans =
        (id, plan, roster) -> new ProvedPlan(tokens.party(), owners, id, plan);
    return new ControllerProtocol(EnrolmentRules.NONE, plans, new ProvedProtocol(tokens, restored));
  }

  @Override
  public void resume(ControllerPlans plans) {
    sender = new ProofSender(tokens, plans, restored);
  }

  @Override
  public @Nullable Refusal checkEvidence(LocalMember member, Request request, ReleaseTerms terms) {
    return ProofInputs.of(tokens.party(), member, request, terms).refused();
  }

  @Override
  public void onAccepted(Claim claim) {}

  @Override
  public boolean resend(LocalMember member, Request request) {
    return sender().repeat(member.plan(), request.window());
  }

  @Override
  public void onMemberSet(
      HeldPlan plan, Broadcast.Members message, Bytes setHash, Collection<Participant> addressed) {
    BitSet members = BitSet.valueOf(message.set().asBuffer());
    for (Participant participant : addressed) {
      for (int seat : participant.seats().filter(members::get).toArray()) {
        Refusal refusal =
            sender().repeat(plan, message.window())
                ? null
                : spend(participant, seat, message, setHash);
        if (refusal != null) {
          tokens.replies().refuse(participant, seat, message.window(), message.attempt(), refusal);
        }
      }
    }
  }

  @Override
  public void finishBatch() {
    sender().step();
  }

  @Override
  public long dueAt() {
    return sender().dueAt();
  }

  private @Nullable Refusal spend(
      Participant participant, int seat, Broadcast.Members message, Bytes setHash) {
    Claim claim =
        tokens.reservations().reserved(participant, seat, message.window(), message.attempt());
    if (claim == null) {
      return participant.refusalWithoutClaim(seat, message.window());
    }
    Checked<StreamToken> token = tokens.authorize(claim);
    Refusal refusal =
        token.isRefused()
            ? token.refusal()
            : checkEvidence(claim.member(), claim.request(), token.value().terms());
    if (refusal == null) {
      long[] pseudonyms = new long[participant.plan().plan().disclosure().pseudonyms().size()];
      token.value().addDistortionsAndPseudonyms(pseudonyms, tokens.party().random());
      tokens.spend(token.value(), 1);
      sender()
          .add(
              new ProofJobs.Job(claim.request(), setHash, Words.wrap(pseudonyms)),
              claim.member().stream().name());
    }
    return refusal;
  }

  private ProofSender sender() {
    return Objects.requireNonNull(sender);
  }
}
