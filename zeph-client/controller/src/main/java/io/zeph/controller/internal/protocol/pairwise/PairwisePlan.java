package io.zeph.controller.internal.protocol.pairwise;

import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.mask.GraphSize;
import io.zeph.crypto.internal.mask.Masker;
import io.zeph.party.internal.plan.PlanFaults;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A plan with its whole roster, and the keys that each of the host's owners shares with its peers.
 */
final class PairwisePlan extends HeldPlan {
  private final PlanRoster roster;
  private final Map<Participant, Masker> maskers = new ConcurrentHashMap<>();
  private final Map<Integer, Integer> graphBits = new HashMap<>();

  PairwisePlan(PartyContext context, Bytes id, Plan plan, PlanRoster roster) {
    super(context, id, plan, faultOf(context, plan, roster));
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

  /** The sparseness of the masking graphs for so many honest controllers. */
  int graphBits(int honestControllers) {
    return graphBits.computeIfAbsent(
        honestControllers, g -> GraphSize.bits(g, plan().deltaExponent()));
  }

  /** Any thread may call it, but only one at a time for one participant. */
  Masker masker(Participant participant) {
    // Not computeIfAbsent, which would hold up other threads for the length of the key agreements.
    Masker masker = maskers.get(participant);
    if (masker == null) {
      masker = participant.owner().pairSecrets().masker(id(), roster.controllers());
      maskers.put(participant, masker);
    }
    return masker;
  }

  /** Agrees on keys with all peers, which is by far the slowest step, on all processors. */
  @Override
  public void prepare() {
    if (isOfPopulation() && fault() == null && maskers.size() < participants().size()) {
      List<Participant> lacking =
          participants().stream().filter(each -> !maskers.containsKey(each)).toList();
      lacking.parallelStream().forEach(this::masker);
    }
  }

  @Override
  protected void release(Participant participant) {
    Masker masker = maskers.remove(participant);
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
    return roster.ownerName(member.index()).equals(member.owner().name());
  }

  @Override
  protected boolean ownerHasOtherStreams(LocalMember member) {
    return roster.ownerHasOtherStreams(member.index());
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
