package io.zeph.controller.internal;

import io.zeph.controller.internal.ledger.Backups;
import io.zeph.controller.internal.ledger.Ledger;
import io.zeph.controller.internal.owner.Owners;
import io.zeph.controller.internal.owner.Registry;
import io.zeph.controller.internal.owner.SchemaBook;
import io.zeph.controller.internal.plan.Admission;
import io.zeph.controller.internal.plan.PlanBook;
import io.zeph.controller.internal.round.Rounds;
import java.util.List;
import java.util.Optional;

/** All that a host holds in memory. It can always be read again from the ledger. */
record HostState(Owners owners, PlanBook plans, Rounds rounds, Registry registry, Reports reports)
    implements Station.State {

  private static final String SERVICE = "service";

  static HostState load(Context context) {
    Ledger ledger = context.ledger();

    boolean restored = Backups.takeMark(ledger);
    if (restored) {
      ledger.update("UPDATE owner SET restored_at = max(ifnull(restored_at, 0), ?)", context.now());
    }
    SchemaBook schemas = new SchemaBook(ledger);
    Owners owners = new Owners(context, restored);
    PlanBook plans = new PlanBook(context, owners);
    Admission admission = new Admission(context, schemas);
    Rounds rounds = new Rounds(context, owners, plans, admission);
    Registry registry = new Registry(context, schemas, owners, rounds::recheck, rounds::withdraw);
    if (restored) {
      registry.sharing().afterRestore();
    }
    String service = context.service().keys().id().hex();
    if (restored || !ledger.setting(SERVICE).equals(Optional.of(service))) {
      // The transformer's view is no longer this ledger's, or it cannot open the ingest keys.
      ledger.putSetting(SERVICE, service);
      registry.announceAll();
    }
    registry.renewConsents();
    return new HostState(
        owners, plans, rounds, registry, new Reports(context, schemas, owners, plans, admission));
  }

  @Override
  public void receive(byte[] message) {
    rounds.receive(message);
  }

  @Override
  public List<Outgoing> finishBatch() {
    return rounds.finishBatch();
  }

  @Override
  public void cleanUp() {
    rounds.cleanUp();
    registry.sharing().releaseDue();
    registry.renewConsents();
  }

  @Override
  public void recheckAll() {
    rounds.recheckAll();
  }

  @Override
  public void close() {
    plans.close();
  }

  @Override
  public Station.Size size() {
    return new Station.Size(
        owners.all().size(), owners.streamCount(), plans.all().size(), rounds.openWindows());
  }
}
