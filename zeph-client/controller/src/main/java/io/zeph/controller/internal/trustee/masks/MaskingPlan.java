package io.zeph.controller.internal.trustee.masks;

import io.zeph.controller.internal.trustee.core.TrusteePlan;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.mask.PairSecrets;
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
import java.util.BitSet;
import java.util.List;
import java.util.Map;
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

  /**
   * For each of the roster's parties. Empty if its public key is one of the few that yield no
   * secret.
   */
  private final List<Optional<TrusteeKey>> keys;

  private final int position;

  MaskingPlan(
      PartyContext context,
      Bytes id,
      Plan plan,
      PlanRoster roster,
      PairSecrets secrets,
      PublicKeys self,
      int position) {
    this.context = context;
    this.id = id;
    this.plan = plan;
    this.committee = plan.setup().thirdParties().orElseThrow();
    this.roster = roster;
    Map<Bytes, Secret> agreed = secrets.secrets(roster.parties());
    this.keys =
        roster.parties().parallelStream()
            .map(
                party ->
                    Optional.ofNullable(agreed.get(party.agreement()))
                        .map(secret -> new TrusteeKey(secret, id, party, self)))
            .toList();
    this.position = position;
  }

  Plan plan() {
    return plan;
  }

  @Override
  public int size() {
    return roster.seats().size();
  }

  @Override
  public int owners() {
    return roster.countedOwners();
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
    if (window.start() < 0
        || window.start() >= TimeBounds.END_OF_TIME
        || plan.disclosure().tickMillis() < 1) {
      return Refusal.INVALID_WINDOW;
    }
    // Only a controller's ledger can tell whether a bridge starts rightly.
    if (!plan.covers(window) && !plan.bridges(window)) {
      return plan.refusalOfUncovered(window);
    }
    return context.isCurrent(context.service()) ? null : Refusal.CERTIFICATE_INVALID;
  }

  /** Whether a set in so many parts could be one of this roster. */
  boolean fits(int parts) {
    return parts <= SetPart.mostParts(size());
  }

  /**
   * Checks a set, and gives minus the sum of this trustee's masks over it, with any noise.
   *
   * @param wrongTags receives a member of each descriptor whose tag does not verify
   */
  Checked<long[]> unmask(Window window, List<Descriptor> set, List<Integer> wrongTags) {
    BitSet present = new BitSet();
    BitSet provers = new BitSet();
    for (Descriptor descriptor : set) {
      if (descriptor.positions().findAny().isEmpty()
          || descriptor.members().stream()
              .anyMatch(member -> roster.seats().find(member) == null)) {
        return Checked.refuse(Refusal.INVALID_DESCRIPTOR);
      }
      for (int at : descriptor.positions().toArray()) {
        int member = descriptor.members().get(at);
        if (present.get(member)) {
          return Checked.refuse(Refusal.INVALID_DESCRIPTOR);
        }
        if (plan.disclosure().noisy() && roster.owners().hasOtherSeats(member)) {
          return Checked.refuse(Refusal.ONE_STREAM_PER_OWNER);
        }
        present.set(member);
        provers.set(member, descriptor.provesAt(at));
      }
    }
    BitSet listed = roster.countedAmong(present);
    BitSet certified = roster.certified(listed, context);
    // The coordinator must find the same members whose holder bits open, whatever it knows of
    // certificates.
    BitSet givers = new BitGivers(present, listed, roster.owners(), plan.floor()).among(provers);
    if (!new BitGivers(present, certified, roster.owners(), plan.floor()).canOpen(givers)) {
      givers.clear();
    }
    long[] values = new long[plan.outputWidth()];
    for (Descriptor descriptor : set) {
      if (!subtractMasks(window, descriptor, givers, values) && wrongTags.size() < MAX_WRONG_TAGS) {
        wrongTags.add(descriptor.members().get(descriptor.positions().findFirst().orElseThrow()));
      }
    }
    if (!wrongTags.isEmpty()) {
      return Checked.refuse(Refusal.INVALID_DESCRIPTOR);
    }
    if (roster.owners().count(certified) < plan.floor()) {
      return Checked.refuse(Refusal.FLOOR_TOO_LOW);
    }
    return !plan.disclosure().noisy() || addNoise(window, values)
        ? Checked.accept(values)
        : Checked.refuse(Refusal.INVALID_PLAN);
  }

  /**
   * Tells whether the party that the roster names for all its members made the descriptor, for this
   * plan and window.
   */
  private boolean subtractMasks(
      Window window, Descriptor descriptor, BitSet givers, long[] values) {
    List<Integer> members = descriptor.members();
    int party = roster.party(members.get(0));
    int width = values.length;
    TrusteeKey key = keys.get(party).orElse(null);
    if (key == null
        || !descriptor.isShapedFor(committee.certificates().size(), width)
        || members.stream().anyMatch(member -> roster.party(member) != party)) {
      return false;
    }
    Bytes hash = descriptor.hash(id, window, roster::leaf);
    long[] masks = new long[members.size() * width];
    key.subtractMask(hash, masks);
    descriptor
        .positions()
        .forEach(
            at -> {
              // The holder bits of all others stay masked.
              int words = givers.get(members.get(at)) ? width : width - plan.holderBits();
              for (int word = 0; word < words; word++) {
                values[word] += masks[at * width + word];
              }
            });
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
