package io.zeph.controller.internal.protocol;

import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.plan.HeldPlan;
import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.Participant;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.party.internal.plan.CheckedSeat;
import io.zeph.party.internal.plan.PlanFaults;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.roster.RosterOwners;
import io.zeph.shared.internal.roster.Seats;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A plan whose roster goes to third parties, and not to the controllers. The plan's id binds both
 * sides to the same claims, and each checks those that it can see.
 */
public class CommitteePlan extends HeldPlan {
  private final Committee committee;
  private final List<Identity> trustees;
  private final Optional<List<String>> trusteeNames;
  private @Nullable Seats<CheckedSeat> counted;
  private @Nullable RosterOwners seatOwners;
  private boolean trusteesAreSigned;

  /**
   * @param fault why no stream can take part, or null
   */
  public CommitteePlan(
      PartyContext context, OwnerStore owners, Bytes id, Plan plan, @Nullable Refusal fault) {
    super(context, owners, id, plan, fault);
    committee = committeeOf(plan);
    trustees = committee.claimedTrustees();
    trusteeNames = Optional.of(trustees.stream().map(Identity::name).toList());
  }

  /** Why no stream can take part in such a plan, or null. */
  public static @Nullable Refusal faultOf(PartyContext context, Plan plan) {
    return PlanFaults.of(context, plan, committeeOf(plan));
  }

  /** What their certificates claim. The certificates are verified for each window. */
  protected final List<Identity> trustees() {
    return trustees;
  }

  @Override
  protected final int countedOwners() {
    return committee.countedOwners();
  }

  /** The trustees check this too, since a token is bound to its entry on their roster. */
  @Override
  protected final boolean isListedForItsOwner(LocalMember member) {
    Bytes listed = member.seat().ownerId();
    return listed.length() == 0 || listed.equals(member.owner().id());
  }

  /** The trustees check the rest of the roster. */
  @Override
  protected final boolean ownerHasOtherStreams(LocalMember member) {
    Participant participant = member.participant();
    if (!participant.party().isShared()) {
      return participant.seatCount() > 1;
    }
    return member.owner().streams().size() > 1 && ownersOfSeats().hasOtherSeats(member.index());
  }

  @SuppressWarnings("ReferenceEquality") // Any change makes new seats.
  private RosterOwners ownersOfSeats() {
    if (seatOwners == null || counted != seats()) {
      counted = seats();
      seatOwners =
          new RosterOwners(
              seats().capacity(),
              index ->
                  Optional.ofNullable(seats().find(index))
                      .flatMap(seat -> owners.findStream(seat.stream()))
                      .map(OwnedStream::owner)
                      .orElse(null));
    }
    return seatOwners;
  }

  @Override
  public final Optional<List<String>> trusteeNames() {
    return trusteeNames;
  }

  @Override
  protected final boolean trusteesAreCertified() {
    if (!trusteesAreSigned) {
      trusteesAreSigned =
          committee.certificates().stream().allMatch(each -> context.trusts(each, Role.TRUSTEE));
    }
    for (Identity trustee : trustees) {
      if (!context.isCurrent(trustee)) {
        return false;
      }
    }
    return trusteesAreSigned;
  }

  /** The trustees have no schema, and scale their noise by the plan's sensitivities. */
  @Override
  protected final boolean describes(OutputMap map) {
    return committee.sensitivities().equals(Sensitivity.ofRows(map));
  }

  /** The message with that member was lost, and this refusal makes the service send it again. */
  @Override
  public final Refusal refusalOfUnknownMember() {
    return Refusal.UNKNOWN_PLAN;
  }

  private static Committee committeeOf(Plan plan) {
    return plan.setup().thirdParties().orElseThrow();
  }
}
