package io.zeph.controller.internal;

import io.zeph.controller.internal.grant.GrantManager;
import io.zeph.controller.internal.grant.RetentionManager;
import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerRegistry;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import java.util.function.Consumer;

/**
 * All changes that owners can make: those of {@link OwnerRegistry}, and those that touch grants.
 */
public final class Registry extends OwnerRegistry {
  private final Consumer<HostedOwner> beforeErasure;

  Registry(
      PartyContext context,
      SchemaStore schemas,
      OwnerStore owners,
      ByProtocol<EnrolmentRules> protocols,
      Consumer<HostedOwner> afterChange,
      Consumer<HostedOwner> beforeErasure) {
    super(context, schemas, owners, protocols, afterChange);
    this.beforeErasure = beforeErasure;
  }

  public GrantManager grants() {
    return new GrantManager(context, schemas, owners, commands());
  }

  public RetentionManager retention() {
    return new RetentionManager(context, schemas, owners, commands());
  }

  public void erase(String name) {
    HostedOwner owner = owners.owner(name);
    beforeErasure.accept(owner);
    // The transformer ends grants even under a revoked certificate, which cannot delete records.
    owner.streams().forEach(grants()::endAll);
    remove(owner);
  }

  /** Its id stays taken, and what it has spent stays spent. */
  public void deleteStream(String name) {
    OwnedStream stream = owners.stream(name);
    retention().deleteForGood(name);
    grants().endAll(stream);
    shred(stream);
  }
}
