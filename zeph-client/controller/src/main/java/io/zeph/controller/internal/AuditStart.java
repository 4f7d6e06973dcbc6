package io.zeph.controller.internal;

import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.controller.internal.audit.AuditLog;
import io.zeph.controller.internal.owner.ConsentEvents;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.party.internal.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;

/** What the audit trails must be told when a ledger is opened. */
final class AuditStart {
  private static final String STARTED = "audit trails";

  private AuditStart() {}

  /** Starts the chains of a ledger from before there were any, with what it knows of the past. */
  static void reconstruct(
      Ledger ledger, SchemaStore schemas, OwnerStore owners, Registry registry) {
    if (ledger.setting(STARTED).isPresent()) {
      return;
    }
    for (HostedOwner owner : owners.all()) {
      List<AuditEvent> past = new ArrayList<>();
      for (OwnedStream stream : owner.streams()) {
        past.addAll(ConsentEvents.past(stream, schemas));
        registry.retention().past(stream.name()).ifPresent(past::add);
      }
      past.addAll(registry.grants().past(owner));
      owners.audit(owner).addAll(past.stream().map(AuditEvent::reconstructed).toList());
    }
    ledger.putSetting(STARTED, "started");
  }

  /** Marks the place after which entries may have been lost. */
  static void afterLoss(OwnerStore owners) {
    owners.all().forEach(owner -> owners.audit(owner).add(new AuditEvent(AuditLog.RESTORED)));
  }
}
