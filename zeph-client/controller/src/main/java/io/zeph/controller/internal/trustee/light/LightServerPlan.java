package io.zeph.controller.internal.trustee.light;

import io.zeph.controller.internal.trustee.core.CachedPeer;
import io.zeph.controller.internal.trustee.core.TrusteePlan;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.report.LightKeys;
import io.zeph.party.internal.plan.PlanFaults;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.TimeBounds;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Broadcast;
import io.zeph.shared.internal.message.Consent;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.plan.AttributeBudget;
import io.zeph.shared.internal.plan.CellWords;
import io.zeph.shared.internal.plan.Cells;
import io.zeph.shared.internal.plan.Checked;
import io.zeph.shared.internal.plan.Demands;
import io.zeph.shared.internal.plan.OutputMap;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.ProtocolSetup;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.report.RoundBits;
import io.zeph.shared.internal.report.RoundOutput;
import io.zeph.shared.internal.schema.SchemaParser;
import io.zeph.shared.internal.schema.TimeLength;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A two-server plan as its light server holds it. All work on the roster is done once, here, and a
 * round costs only its rows and its dropouts.
 *
 * <p>It does not check that a member's terms, stream and owner are those that were registered. The
 * member's key is derived from them, so if the roster lies about any, the answer opens nothing.
 */
public final class LightServerPlan implements TrusteePlan {
  /**
   * An entry of the roster.
   *
   * @param owner numbers the distinct names in the certificates
   * @param consent the roster's, unless it has expired or is not the owner's
   */
  public record Member(
      String stream,
      int owner,
      String ownerName,
      CachedPeer certificate,
      Registrant device,
      @Nullable Consent consent) {
    Member withoutConsent() {
      return new Member(stream, owner, ownerName, certificate, device, null);
    }
  }

  /** What all members' terms permit. */
  private record Permit(
      RoundOutput output, RoundBits bits, Set<String> attributes, Set<AttributeBudget> budgets) {}

  private final PartyContext context;
  private final Plan plan;
  private final int size;
  private final List<Member> members;
  private final OwnerCount ownerCount;
  private final MemberConsents consent;
  private final Checked<Permit> permit;
  private final LightKeys.Roster keys;
  private final RoundStore.PlanRounds spent;

  LightServerPlan(
      PartyContext context,
      Bytes id,
      Plan plan,
      List<Member> members,
      DerivedKeys derived,
      RoundStore rounds) {
    this.context = context;
    this.plan = plan;
    this.size = members.size();
    this.members = members;
    this.ownerCount = new OwnerCount(context, members);
    Map<ReportTerms, Bytes> termsHashes = new HashMap<>();
    ByteBuffer ids = ByteBuffer.allocate(size * LightKeys.ID_LENGTH);
    int owners = 0;
    for (Member member : members) {
      Bytes terms = termsHashes.computeIfAbsent(member.device().terms(), ReportTerms::hash);
      ids.put(
          derived
              .idOf(
                  member.certificate().keysId(),
                  member.device().name(member.ownerName(), member.stream(), terms))
              .asBuffer());
      owners = Math.max(owners, member.owner() + 1);
    }
    this.keys = derived.keys().roster(ids.array());
    this.permit = permit(termsHashes.keySet(), owners);
    this.consent =
        new MemberConsents(members, permit.isRefused() ? Set.of() : permit.value().attributes());
    this.spent =
        rounds.open(
            id,
            plan.disclosure(),
            new RosterDigest(
                derived.fingerprints(members, Member::stream),
                derived.fingerprints(members, Member::ownerName)));
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public void close() {
    keys.close();
  }

  @Override
  public OptionalLong consentExpiry() {
    return consent.firstExpiry(context.now());
  }

  long lateMillis() {
    return plan.lateMillis();
  }

  Member member(int index) {
    return members.get(index);
  }

  /** Takes a consent whose signature is good. */
  void renew(Broadcast.Renewal renewal) {
    consent.renew(renewal.member(), renewal.consent());
  }

  @Override
  public void recheckCertificates() {
    ownerCount.expire();
  }

  /**
   * Checks a round and its dropouts, notes in the ledger that it is spent, and gives each row's
   * pad.
   */
  Checked<List<Bytes>> open(Window round, BitSet dropouts, @Nullable BitSet withoutBits) {
    Refusal refusal = permit.isRefused() ? permit.refusal() : check(round, dropouts);
    if (refusal != null) {
      return Checked.refuse(refusal);
    }
    RoundOutput output = permit.value().output();
    long[] noise = output.drawNoise(round, context.random());
    spent.spend(permit.value().attributes(), round);
    Bytes name = RoundOutput.nameOf(plan.deployment(), round);
    List<Bytes> pads = new ArrayList<>(keys.answer(name, output.rows(), dropouts, noise));
    if (withoutBits != null) {
      pads.addAll(padsOfBits(name, dropouts, withoutBits));
    }
    return Checked.accept(pads);
  }

  /** None unless those who give holder bits meet the floor, and any who give none do too. */
  private List<Bytes> padsOfBits(Bytes round, BitSet dropouts, BitSet withoutBits) {
    BitSet leftOut = withoutBits.get(0, size);
    leftOut.or(dropouts);
    List<List<Bytes>> rows = permit.value().bits().rows();
    if (rows.isEmpty() || ownerCount.ownersWithout(leftOut) < plan.floor()) {
      return List.of();
    }
    if (!leftOut.equals(dropouts)) {
      // The counts minus the bits reveal something about the members who give no bits.
      BitSet allButThose = (BitSet) leftOut.clone();
      allButThose.flip(0, size);
      allButThose.or(dropouts);
      if (ownerCount.ownersWithout(allButThose) < plan.floor()) {
        return List.of();
      }
    }
    return keys.answer(round, rows, leftOut, new long[rows.size()]);
  }

  private @Nullable Refusal check(Window round, BitSet dropouts) {
    // A ledger that has lost commits refuses all rounds up to the present. That would not cover a
    // round that it had opened early, so none opens before it has begun.
    if (round.start() > context.now() + TimeBounds.CLOCK_SKEW_MILLIS
        || !plan.covers(round)
        || !TimeLength.ofMillis(round.length()).equals(plan.disclosure().windows().size())) {
      return Refusal.INVALID_WINDOW;
    }
    if (!context.isCurrent(context.service())) {
      return Refusal.CERTIFICATE_INVALID;
    }
    if (dropouts.length() > size) {
      return Refusal.INVALID_ROSTER;
    }
    if (ownerCount.ownersWithout(dropouts) < plan.floor()) {
      return Refusal.FLOOR_TOO_LOW;
    }
    if (!consent.coversAllBut(dropouts, round, context.now())) {
      return Refusal.CONSENT_MISSING;
    }
    return spent.check(permit.value().attributes(), permit.value().budgets(), round);
  }

  private Checked<Permit> permit(Set<ReportTerms> allTerms, int owners) {
    Checked<OutputMap> asked = resolve();
    if (asked.isRefused()) {
      return Checked.refuse(asked.refusal());
    }
    OutputMap map = asked.value();
    RoundBits bits = RoundBits.NONE;
    CellWords words = plan.cells();
    if (words != null) {
      Cells cells = new Cells(map, words.heldByAll());
      if (!cells.fit(words)) {
        return Checked.refuse(Refusal.INVALID_PLAN);
      }
      map = cells.counted();
      bits = RoundBits.of(cells);
    }
    Set<AttributeBudget> budgets = new HashSet<>();
    for (ReportTerms terms : allTerms) {
      Checked<Demands> demands = terms.allow(map, plan.service());
      Refusal refusal =
          demands.isRefused()
              ? demands.refusal()
              : demands.value().check(plan, owners).orElse(null);
      if (refusal != null) {
        return Checked.refuse(refusal);
      }
      demands
          .value()
          .budgets()
          .forEach(
              (name, budget) -> budgets.add(new AttributeBudget(terms.schema(), name, budget)));
    }
    return new RoundOutput(asked.value()).undecodable(size).isPresent()
        ? Checked.refuse(Refusal.TOO_LARGE_TO_DECODE)
        : Checked.accept(new Permit(new RoundOutput(map), bits, map.sources(), budgets));
  }

  private Checked<OutputMap> resolve() {
    ProtocolSetup.TwoServer setup = (ProtocolSetup.TwoServer) plan.setup();
    Refusal fault = PlanFaults.of(context, plan, setup.committee());
    if (fault != null) {
      return Checked.refuse(fault);
    }
    if (plan.recipient() != null) {
      return Checked.refuse(Refusal.RECIPIENT_UNSUPPORTED);
    }
    if (plan.disclosure().noisy() && ownerCount.repeatsOwner()) {
      return Checked.refuse(Refusal.ONE_STREAM_PER_OWNER);
    }
    try {
      return OutputMap.resolve(plan.disclosure(), SchemaParser.parse("schema", setup.schemaYaml()));
    } catch (InvalidInputException e) {
      return Checked.refuse(Refusal.INVALID_PLAN);
    }
  }
}
