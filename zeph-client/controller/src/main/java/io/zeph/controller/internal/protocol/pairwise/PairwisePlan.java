package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.owner.HostedParty;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.crypto.internal.mask.Masker;
import io.zeph.crypto.internal.mask.PairScope;
import io.zeph.party.internal.plan.PlanFaults;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A plan with its whole roster, and the keys that each of the host's parties shares with its peers.
 */
final class PairwisePlan extends HeldPlan {
  private final PlanRoster roster;
  private final Map<HostedParty, Masker> maskers = new ConcurrentHashMap<>();
  private final Map<Integer, Integer> graphBits = new HashMap<>();

  PairwisePlan(PartyContext context, OwnerStore owners, Bytes id, Plan plan, PlanRoster roster) {
    super(context, owners, id, plan, faultOf(context, plan, roster));
    this.roster = roster;
  }

  private static @Nullable Refusal faultOf(PartyContext context, Plan plan, PlanRoster roster) {
    Refusal fault = PlanFaults.of(context, plan);
    if (fault != null) {
      return fault;
    }
    if (plan.deltaExponent() < context.settings().leastDeltaExponent()) {
      return Refusal.DELTA_TOO_LARGE;
    }
    // A stream that is listed twice would weigh double, which the noise does not allow for.
    return roster.repeatsStream() ? Refusal.INVALID_ROSTER : null;
  }

  PlanRoster roster() {
    return roster;
  }

  /** The sparseness of the masking graphs for so many honest parties. */
  int graphBits(int honestParties) {
    return graphBits.computeIfAbsent(honestParties, g -> GraphSize.bits(g, plan().deltaExponent()));
  }

  /** Only one thread at a time may use it. */
  Masker masker(Participant participant) {
    return Objects.requireNonNull(maskers.get(participant.party()));
  }

  /**
   * Agrees on keys with all peers, on all processors. While the parties stay the same, so do their
   * keys and graphs.
   */
  @Override
  public void prepare(@Nullable HeldPlan parent) {
    Map<HostedParty, Masker> inherited =
        parent instanceof PairwisePlan earlier
                && earlier.scope().equals(scope())
                && earlier.roster.partyIds().equals(roster.partyIds())
            ? earlier.maskers
            : Map.of();
    if (isOfPopulation() && fault() == null) {
      participants().parallelStream()
          .map(Participant::party)
          .forEach(
              party -> {
                Masker same = inherited.get(party);
                maskers.put(
                    party,
                    same != null && same.retain()
                        ? same
                        : party.pairSecrets().masker(scope(), roster.parties()));
              });
    }
  }

  private PairScope scope() {
    Plan plan = plan();
    return plan.lineage() == null
        ? PairScope.ofPlan(id())
        : PairScope.ofGroup(plan.deployment(), plan.service(), plan.route());
  }

  @Override
  protected void release(Participant participant) {
    Masker masker = maskers.remove(participant.party());
    if (masker != null) {
      masker.close();
    }
  }

  @Override
  protected int countedOwners() {
    return roster.countedOwners();
  }

  @Override
  protected boolean isListedForItsOwner(LocalMember member) {
    return member.seat().owner().equals(member.owner().name())
        && member.seat().ownerId().equals(member.owner().id());
  }

  @Override
  protected boolean ownerHasOtherStreams(LocalMember member) {
    return roster.owners().hasOtherSeats(member.index());
  }

  @Override
  public Optional<List<String>> trusteeNames() {
    return Optional.empty();
  }

  @Override
  protected boolean trusteesAreCertified() {
    return true;
  }

  @Override
  protected boolean describes(OutputMap map) {
    return true;
  }

  @Override
  public Refusal refusalOfUnknownMember() {
    return Refusal.UNKNOWN_STREAM;
  }
}
