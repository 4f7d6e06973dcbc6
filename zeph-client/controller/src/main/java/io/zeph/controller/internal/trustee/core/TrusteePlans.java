package io.zeph.controller.internal.trustee.core;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.plan.PlanStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The plans that list this trustee, and the controllers on their rosters. */
public final class TrusteePlans extends PlanStore<TrusteePlan> {
  private final PublicKeys self;
  private final ByProtocol<Optional<TrusteeProtocol>> protocols;
  private final Map<Bytes, CachedPeer> peers = new ConcurrentHashMap<>();

  /**
   * @param protocols empty for those in which a trustee has no part
   */
  public TrusteePlans(
      PartyContext context, PublicKeys self, ByProtocol<Optional<TrusteeProtocol>> protocols) {
    super(context);
    this.self = self;
    this.protocols = protocols;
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
    return peers.size();
  }

  public int memberCount() {
    return all().stream().mapToInt(TrusteePlan::size).sum();
  }

  /** Forgets the cached controllers once most are on no plan. Each plan keeps its own. */
  public void prune() {
    if (peers.size() > 2 * memberCount()) {
      peers.clear();
    }
  }

  @Override
  protected boolean needsRoster(Plan plan) {
    return protocols.of(plan.protocol()).isPresent() && positionOf(self, plan) >= 0;
  }

  /** A new controller costs a signature check, so all processors help. */
  @Override
  protected List<Identity> identify(List<RosterEntry> entries) {
    return entries.parallelStream().map(entry -> peerOf(entry).identity()).toList();
  }

  @Override
  protected @Nullable TrusteePlan adopt(Bytes id, Plan plan, PlanRoster roster) {
    List<CachedPeer> members =
        IntStream.range(0, roster.size()).mapToObj(member -> peerOf(roster.entry(member))).toList();
    return protocols.of(plan.protocol()).orElseThrow().adopt(id, plan, roster, members);
  }

  @Override
  protected void release(TrusteePlan plan) {
    plan.close();
  }

  private CachedPeer peerOf(RosterEntry entry) {
    return peers.computeIfAbsent(entry.certificate(), der -> new CachedPeer(der, context));
  }
}
