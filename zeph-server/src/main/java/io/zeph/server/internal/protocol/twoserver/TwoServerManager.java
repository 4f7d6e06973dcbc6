package io.zeph.server.internal.protocol.twoserver;

import io.zeph.server.internal.catalog.Catalog;
import io.zeph.server.internal.catalog.CatalogEntry;
import io.zeph.server.internal.manager.ManagerContext;
import io.zeph.server.internal.manager.ManagerProtocol;
import io.zeph.server.internal.manager.PlanDraft;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.runtime.ServerCounters;
import io.zeph.shared.internal.plan.ProtocolSetup;

/** Registers devices with their light servers. */
public final class TwoServerManager implements ManagerProtocol {
  private final ManagerContext context;
  private final Catalog catalog;
  private final ReceiptCollector registrar;

  public TwoServerManager(ManagerContext context) {
    this.context = context;
    this.catalog = context.store().catalog();
    this.registrar = new ReceiptCollector(context.outbox(), context.store());
  }

  @Override
  public ProtocolSetup setup(PlanDraft draft) {
    return new ProtocolSetup.TwoServer(draft.committee(), draft.schemaYaml());
  }

  /** A light server's sums over a roster allow for no vacant seat. */
  @Override
  public boolean keepsSeats() {
    return false;
  }

  @Override
  public void onCommand(Command command) {
    if (command instanceof Command.Register register) {
      registrar.accept(register.receipt()).ifPresent(this::store);
    }
  }

  @Override
  public void onAnnotation(String stream, long now) {
    registrar.onAnnotation(stream, now);
  }

  @Override
  public void onErasure(String stream) {
    if (catalog.hasReceipts(stream)) {
      context.store().remove(CatalogEntry.Receipts.keyOf(stream));
    }
  }

  @Override
  public void tick(long now) {
    registrar.tick(now);
  }

  @Override
  public long dueAt() {
    return registrar.dueAt();
  }

  private void store(CatalogEntry.Receipts receipts) {
    context.store().put(receipts);
    context.replan().accept(catalog.stream(receipts.stream()).orElseThrow().schema());
    context.service().counters().count(ServerCounters.Event.DEVICES_REGISTERED);
  }
}
