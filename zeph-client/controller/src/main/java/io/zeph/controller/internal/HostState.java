package io.zeph.controller.internal;

import io.zeph.controller.internal.ledger.Backups;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.owner.Owners;
import io.zeph.controller.internal.owner.Registry;
import io.zeph.controller.internal.owner.SchemaBook;
import io.zeph.controller.internal.plan.Admission;
import io.zeph.controller.internal.plan.PlanBook;
import io.zeph.controller.internal.round.Rounds;
import io.zeph.shared.InvalidInputException;
import java.util.Optional;

/** All that a host holds in memory. It can always be read again from the ledger. */
record HostState(Owners owners, PlanBook plans, Rounds rounds, Registry registry, Reports reports) {
  private static final String DEPLOYMENT = "deployment";
  private static final String SERVICE = "service";

  static HostState load(Context context) {
    Ledger ledger = context.ledger();
    pinDeployment(ledger, context.settings().topics().deployment());
    boolean restored = ledger.setting(Backups.MARK).isPresent();
    if (restored) {
      ledger.update("UPDATE owner SET restored_at = max(ifnull(restored_at, 0), ?)", context.now());
      ledger.update("DELETE FROM setting WHERE name = ?", Backups.MARK);
    }
    SchemaBook schemas = new SchemaBook(ledger);
    Owners owners = new Owners(context, restored);
    PlanBook plans = new PlanBook(context, owners);
    Admission admission = new Admission(context, schemas);
    Rounds rounds = new Rounds(context, owners, plans, admission);
    Registry registry = new Registry(context, schemas, owners, rounds::recheck, rounds::withdraw);
    String service = context.service().keys().id().hex();
    if (restored || !ledger.setting(SERVICE).equals(Optional.of(service))) {
      // The transformer's view is no longer this ledger's, or it cannot open the ingest keys.
      ledger.putSetting(SERVICE, service);
      registry.announceAll();
    }
    return new HostState(
        owners, plans, rounds, registry, new Reports(context, schemas, owners, plans, admission));
  }

  Host.Size size() {
    return new Host.Size(
        owners.all().size(), owners.streamCount(), plans.all().size(), rounds.openWindows());
  }

  private static void pinDeployment(Ledger ledger, String deployment) {
    Optional<String> pinned = ledger.setting(DEPLOYMENT);
    if (pinned.isEmpty()) {
      ledger.putSetting(DEPLOYMENT, deployment);
    } else if (!pinned.get().equals(deployment)) {
      throw new InvalidInputException(
          "the ledger belongs to the deployment " + pinned.get() + ", not " + deployment);
    }
  }
}
