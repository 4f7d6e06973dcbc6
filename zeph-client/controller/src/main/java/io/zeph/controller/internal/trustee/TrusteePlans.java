package io.zeph.controller.internal.trustee;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.party.internal.plan.PlanRoster;
import io.zeph.party.internal.plan.PlanStore;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.RosterEntry;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.report.ReportTerms;
import io.zeph.shared.internal.schema.Protocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The plans that list this trustee. */
final class TrusteePlans extends PlanStore<TrusteePlan> {
  private final PrivateKeys keys;
  private final LightServer light;
  private final Map<Bytes, CachedPeer> known = new ConcurrentHashMap<>();

  TrusteePlans(PartyContext context, PrivateKeys keys, LightServer light) {
    super(context);
    this.light = light;
    this.keys = keys;
    load();
  }

  int acquaintances() {
    return known.size();
  }

  int seats() {
    return all().stream().mapToInt(TrusteePlan::size).sum();
  }

  /** Forgets the controllers once most are on no plan. Each plan keeps its own. */
  void prune() {
    if (known.size() > 2 * seats()) {
      known.clear();
    }
  }

  @Override
  protected boolean needsRoster(Plan plan) {
    return positionIn(plan) >= 0;
  }

  /** A new controller costs a signature check, so all processors help. */
  @Override
  protected List<Identity> identify(List<RosterEntry> entries) {
    return entries.parallelStream().map(entry -> acquaintance(entry).identity()).toList();
  }

  @Override
  protected @Nullable TrusteePlan adopt(Bytes id, Plan plan, PlanRoster roster) {
    if (plan.protocol() == Protocol.TWO_SERVER) {
      return adoptAsLightServer(id, plan, roster);
    }
    List<CachedPeer> members =
        IntStream.range(0, roster.size())
            .mapToObj(member -> acquaintance(roster.entry(member)))
            .toList();
    return new MaskingPlan(context, id, plan, roster, members, keys, positionIn(plan));
  }

  @Override
  protected void release(TrusteePlan plan) {
    plan.close();
  }

  /** Null unless the roster lists two-server devices, each of them once. */
  private @Nullable LightServerPlan adoptAsLightServer(Bytes id, Plan plan, PlanRoster roster) {
    List<LightServerPlan.Member> members = new ArrayList<>();
    Map<ReportTerms, ReportTerms> distinctTerms = new HashMap<>();
    for (int member = 0; member < roster.size(); member++) {
      RosterEntry entry = roster.entry(member);
      Registrant device = entry.device();
      if (device == null) {
        return null;
      }
      CachedPeer certificate = acquaintance(entry);
      Registrant compact =
          new Registrant(
              distinctTerms.computeIfAbsent(device.terms(), same -> same), device.keyId());
      members.add(
          new LightServerPlan.Member(
              entry.stream(),
              roster.owner(member),
              certificate.identity().name(),
              certificate,
              compact,
              entry.consent()));
    }
    return roster.repeatsStream() || !Reports.isAvailable()
        ? null
        : light.adopt(id, plan, light.withCheckedConsent(members));
  }

  private CachedPeer acquaintance(RosterEntry entry) {
    return known.computeIfAbsent(entry.certificate(), der -> new CachedPeer(der, context));
  }

  private int positionIn(Plan plan) {
    Committee panel = plan.setup().thirdParties().orElse(null);
    return panel == null
        ? -1
        : panel.claimedTrustees().stream().map(Identity::keys).toList().indexOf(keys.publicKeys());
  }
}
