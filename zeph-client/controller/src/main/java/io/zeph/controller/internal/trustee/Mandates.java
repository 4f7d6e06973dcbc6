package io.zeph.controller.internal.trustee;

import io.zeph.controller.internal.Context;
import io.zeph.controller.internal.plan.PlanShelf;
import io.zeph.controller.internal.plan.Roster;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.shared.internal.plan.Panel;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.plan.RosterEntry;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** The plans that list this trustee. */
final class Mandates extends PlanShelf<Mandate> {
  private final PrivateKeys keys;
  private final Map<Bytes, Acquaintance> known = new ConcurrentHashMap<>();

  Mandates(Context context, PrivateKeys keys) {
    super(context);
    this.keys = keys;
    load();
  }

  int acquaintances() {
    return known.size();
  }

  int seats() {
    return all().stream().mapToInt(mandate -> mandate.members().size()).sum();
  }

  /** Forgets the controllers that no plan lists any more, once they are the majority. */
  void prune() {
    if (known.size() <= 2 * seats()) {
      return;
    }
    Set<Acquaintance> listed = new HashSet<>();
    all().forEach(mandate -> listed.addAll(mandate.members()));
    known.values().retainAll(listed);
  }

  @Override
  protected boolean needsRoster(Plan plan) {
    return positionIn(plan) >= 0;
  }

  /** A new controller costs a signature check and a key agreement, so all processors help. */
  @Override
  protected List<Identity> identify(List<RosterEntry> entries) {
    return entries.parallelStream().map(entry -> acquaintance(entry).identity()).toList();
  }

  @Override
  protected Mandate adopt(Bytes id, Plan plan, Roster roster) {
    List<Acquaintance> members =
        IntStream.range(0, roster.size())
            .mapToObj(member -> acquaintance(roster.entry(member)))
            .toList();
    return new Mandate(context, id, plan, roster, members, keys.publicKeys(), positionIn(plan));
  }

  @Override
  protected void release(Mandate plan) {}

  private Acquaintance acquaintance(RosterEntry entry) {
    return known.computeIfAbsent(entry.certificate(), der -> new Acquaintance(der, keys, context));
  }

  private int positionIn(Plan plan) {
    Panel panel = plan.panel();
    return panel == null
        ? -1
        : panel.claimedTrustees().stream().map(Identity::keys).toList().indexOf(keys.publicKeys());
  }
}
