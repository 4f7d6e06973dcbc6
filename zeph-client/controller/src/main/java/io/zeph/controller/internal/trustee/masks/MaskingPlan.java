package io.zeph.controller.internal.trustee.masks;

import io.zeph.controller.internal.trustee.core.CachedPeer;
import io.zeph.controller.internal.trustee.core.TrusteePlan;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.mask.TrusteeKey;
import io.zeph.party.internal.plan.PlanFaults;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.internal.message.Descriptor;
import io.zeph.shared.internal.message.SetPart;
import io.zeph.shared.internal.plan.BitGivers;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.NoiseSamplers;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.RowSensitivity;
import io.zeph.shared.internal.plan.Sensitivity;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.wire.Words;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One plan of the trustees protocol. It makes the checks that need the roster, which controllers
 * lack.
 */
final class MaskingPlan implements TrusteePlan {
  /** Keeps a refusal small. */
  private static final int MAX_WRONG_TAGS = 10_000;

  private final PartyContext context;
  private final Bytes id;
  private final Plan plan;
  private final Committee committee;
  private final PlanRoster roster;
  private final List<CachedPeer> members;
  private final List<Optional<TrusteeKey>> keys;
  private final int position;

  MaskingPlan(
      PartyContext context,
      Bytes id,
      Plan plan,
      PlanRoster roster,
      List<CachedPeer> members,
      PrivateKeys self,
      int position) {
    this.context = context;
    this.id = id;
    this.plan = plan;
    this.committee = plan.setup().thirdParties().orElseThrow();
    this.roster = roster;
    this.members = members;
    this.keys = members.parallelStream().map(member -> member.key(id, self)).toList();
    this.position = position;
  }

  Plan plan() {
    return plan;
  }

  @Override
  public int size() {
    return members.size();
  }

  /** Why no set of this window can be answered, or null. */
  @Nullable Refusal check(Window window) {
    Refusal fault = PlanFaults.of(context, plan, committee);
    if (fault != null) {
      return fault;
    }
    if (roster.repeatsStream() || roster.countedOwners() != committee.countedOwners()) {
      return Refusal.INVALID_ROSTER;
    }
    if (window.start() >= TimeBounds.END_OF_TIME
        || plan.disclosure().tickMillis() < 1
        || !plan.covers(window)) {
      return Refusal.INVALID_WINDOW;
    }
    return context.isCurrent(context.service()) ? null : Refusal.CERTIFICATE_INVALID;
  }

  /** Whether a set in so many parts could be one of this roster. */
  boolean fits(int parts) {
    return parts <= roster.size() / SetPart.MAX_DESCRIPTORS + 2;
  }

  /**
   * Checks a set, and gives minus the sum of this trustee's masks over it, with any noise.
   *
   * @param wrongTags receives members whose tags do not verify
   */
  Checked<long[]> unmask(Window window, List<Descriptor> set, List<Integer> wrongTags) {
    BitSet present = new BitSet();
    BitSet provers = new BitSet();
    BitSet listed = new BitSet();
    BitSet certified = new BitSet();
    BitSet owners = new BitSet();
    for (Descriptor descriptor : set) {
      int member = descriptor.member();
      if (member < present.length() || member >= roster.size()) {
        return Checked.refuse(Refusal.INVALID_DESCRIPTOR);
      }
      if (plan.disclosure().noisy() && roster.ownerHasOtherStreams(member)) {
        return Checked.refuse(Refusal.ONE_STREAM_PER_OWNER);
      }
      present.set(member);
      provers.set(member, descriptor.proves());
      listed.set(member, roster.entry(member).counted());
      if (listed.get(member) && members.get(member).isCertified(context)) {
        certified.set(member);
        owners.set(roster.owner(member));
      }
    }
    // The coordinator must find the same members whose holder bits open, whatever it knows of
    // certificates.
    BitSet givers = new BitGivers(present, listed, roster::owner, plan.floor()).among(provers);
    if (!new BitGivers(present, certified, roster::owner, plan.floor()).canOpen(givers)) {
      givers.clear();
    }
    long[] values = new long[plan.outputWidth()];
    long[] ofOthers = new long[plan.outputWidth()];
    for (Descriptor descriptor : set) {
      if (!subtractMask(window, descriptor, givers.get(descriptor.member()) ? values : ofOthers)
          && wrongTags.size() < MAX_WRONG_TAGS) {
        wrongTags.add(descriptor.member());
      }
    }
    if (!wrongTags.isEmpty()) {
      return Checked.refuse(Refusal.INVALID_DESCRIPTOR);
    }
    if (owners.cardinality() < plan.floor()) {
      return Checked.refuse(Refusal.FLOOR_TOO_LOW);
    }
    // Their holder bits stay masked.
    Arrays.fill(ofOthers, values.length - plan.holderBits(), values.length, 0);
    Words.wrap(ofOthers).addTo(values);
    return !plan.disclosure().noisy() || addNoise(window, values)
        ? Checked.accept(values)
        : Checked.refuse(Refusal.INVALID_PLAN);
  }

  /** Tells whether the member's own controller made the descriptor, for this plan and window. */
  private boolean subtractMask(Window window, Descriptor descriptor, long[] values) {
    int member = descriptor.member();
    TrusteeKey key = keys.get(member).orElse(null);
    if (key == null || !descriptor.isShapedFor(committee.certificates().size())) {
      return false;
    }
    Bytes hash =
        Descriptor.hash(
            id, window, member, roster.leaf(member), descriptor.salt(), descriptor.proves());
    key.subtractMask(hash, values);
    return key.verify(hash, descriptor.tags().get(position));
  }

  /**
   * Adds a whole draw to each row, since this may be the only honest trustee. Tells whether the
   * plan has a scale for each that can be drawn from.
   */
  private boolean addNoise(Window window, long[] values) {
    if (committee.sensitivities().stream().mapToLong(RowSensitivity::rows).sum() != values.length) {
      return false;
    }
    List<Sensitivity.NoiseScale> scales =
        Sensitivity.noiseScales(plan.disclosure(), committee.sensitivities(), window.length());
    try {
      Words.wrap(NoiseSamplers.draw(scales, context.random())).addTo(values);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
