package io.zeph.controller.internal.trustee.core;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.mask.PairSecrets;
import io.zeph.party.internal.plan.AgreementStore;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.plan.PlanStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.Expiry;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The plans that list this trustee, and the owners on their two-server rosters. */
public final class TrusteePlans extends PlanStore<TrusteePlan> {
  private final PrivateKeys self;
  private final PairSecrets secrets;
  private final AgreementStore agreements;
  private final ByProtocol<Optional<TrusteeProtocol>> protocols;
  private final Map<Bytes, CachedPeer> peers = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable Identity> certificate = new AtomicReference<>();

  /**
   * @param protocols empty for those in which a trustee has no part
   */
  public TrusteePlans(
      PartyContext context, PrivateKeys self, ByProtocol<Optional<TrusteeProtocol>> protocols) {
    super(context);
    this.self = self;
    this.protocols = protocols;
    secrets = new PairSecrets(self);
    agreements = new AgreementStore(context);
    agreements.restore(self, secrets);
    load();
  }

  /** Where a plan lists a trustee, or -1. */
  public static int positionOf(PublicKeys trustee, Plan plan) {
    return plan.setup().thirdParties().stream()
        .flatMap(committee -> committee.claimedTrustees().stream())
        .map(Identity::keys)
        .toList()
        .indexOf(trustee);
  }

  /** Null also if the plan is of another protocol. */
  public <P extends TrusteePlan> @Nullable P find(Bytes id, Class<P> kind) {
    TrusteePlan plan = find(id);
    return kind.isInstance(plan) ? kind.cast(plan) : null;
  }

  public int peerCount() {
    return Math.max(peers.size(), all().stream().mapToInt(TrusteePlan::owners).max().orElse(0));
  }

  /** The secrets with the parties of its plans. */
  /** A trustee is not given its own certificate, and knows it only from the plans that list it. */
  public List<Expiry> expiries() {
    List<Expiry> all = new ArrayList<>();
    Identity own = certificate.get();
    if (own != null) {
      all.add(new Expiry("trustee_certificate", own.name(), own.notAfter()));
    }
    all().stream()
        .flatMapToLong(plan -> plan.consentExpiry().stream())
        .min()
        .ifPresent(at -> all.add(new Expiry("consent", "", Instant.ofEpochMilli(at))));
    return all;
  }

  public PairSecrets secrets() {
    return secrets;
  }

  public int memberCount() {
    return all().stream().mapToInt(TrusteePlan::size).sum();
  }

  /** Forgets the cached owners once most are on no plan. Each plan keeps its own. */
  public void prune() {
    if (peers.size() > 2 * memberCount()) {
      peers.clear();
    }
  }

  @Override
  protected boolean needsRoster(Plan plan) {
    return protocols.of(plan.protocol()).isPresent() && positionOf(self.publicKeys(), plan) >= 0;
  }

  @Override
  protected boolean isAdoptedAtOnce(Plan plan) {
    return protocols.of(plan.protocol()).orElseThrow().adoptsWithLedger();
  }

  @Override
  protected boolean concerns(RosterEntry entry) {
    return true;
  }

  @Override
  protected void install(TrusteePlan plan) {
    agreements.save(self, secrets);
  }

  @Override
  protected @Nullable TrusteePlan adopt(
      Bytes id, Plan plan, PlanRoster roster, @Nullable TrusteePlan parent) {
    plan.setup().thirdParties().stream()
        .flatMap(committee -> committee.claimedTrustees().stream())
        .filter(listed -> listed.keys().equals(self.publicKeys()))
        .forEach(
            listed ->
                certificate.updateAndGet(
                    known ->
                        known == null || listed.notAfter().isAfter(known.notAfter())
                            ? listed
                            : known));
    return protocols.of(plan.protocol()).orElseThrow().adopt(id, plan, roster, this);
  }

  @Override
  protected void release(TrusteePlan plan) {
    plan.close();
  }

  public CachedPeer peerOf(RosterEntry entry) {
    return peers.computeIfAbsent(entry.certificate(), der -> new CachedPeer(der, context));
  }
}
