package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.Context;
import io.zeph.controller.internal.plan.PlanShelf;
import io.zeph.controller.internal.plan.Roster;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.report.Reports;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.plan.Committee;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.RosterEntry;
import io.zeph.shared.internal.policy.Protocol;
import io.zeph.shared.internal.report.ReportTerms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The plans that list this trustee. */
final class Mandates extends PlanShelf<Duty> {
  private final PrivateKeys keys;
  private final LightServer light;
  private final Map<Bytes, Acquaintance> known = new ConcurrentHashMap<>();

  Mandates(Context context, PrivateKeys keys, LightServer light) {
    super(context);
    this.light = light;
    this.keys = keys;
    load();
  }

  int acquaintances() {
    return known.size();
  }

  int seats() {
    return all().stream().mapToInt(Duty::size).sum();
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
  protected @Nullable Duty adopt(Bytes id, Plan plan, Roster roster) {
    if (plan.protocol() == Protocol.TWO_SERVER) {
      return adoptAsLightServer(id, plan, roster);
    }
    List<Acquaintance> members =
        IntStream.range(0, roster.size())
            .mapToObj(member -> acquaintance(roster.entry(member)))
            .toList();
    return new Mandate(context, id, plan, roster, members, keys, positionIn(plan));
  }

  @Override
  protected void release(Duty plan) {
    plan.close();
  }

  /** Null unless the roster lists two-server devices, each of them once. */
  private @Nullable Cohort adoptAsLightServer(Bytes id, Plan plan, Roster roster) {
    List<Cohort.Member> members = new ArrayList<>();
    Map<ReportTerms, ReportTerms> distinctTerms = new HashMap<>();
    for (int member = 0; member < roster.size(); member++) {
      RosterEntry entry = roster.entry(member);
      Registrant device = entry.device();
      if (device == null) {
        return null;
      }
      Acquaintance certificate = acquaintance(entry);
      Registrant compact =
          new Registrant(
              distinctTerms.computeIfAbsent(device.terms(), same -> same), device.keyId());
      members.add(
          new Cohort.Member(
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

  private Acquaintance acquaintance(RosterEntry entry) {
    return known.computeIfAbsent(entry.certificate(), der -> new Acquaintance(der, context));
  }

  private int positionIn(Plan plan) {
    Committee panel = plan.setup().thirdParties().orElse(null);
    return panel == null
        ? -1
        : panel.claimedTrustees().stream().map(Identity::keys).toList().indexOf(keys.publicKeys());
  }
}
