package io.zeph.controller.internal;

import io.zeph.controller.PolicyText;
import io.zeph.controller.internal.grant.GrantManager;
import io.zeph.controller.internal.grant.RetentionManager;
import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerRegistry;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.token.WindowDispatcher;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;

/**
 * All changes that owners can make: those of {@link OwnerRegistry}, and those that touch grants.
 */
public final class Registry extends OwnerRegistry {
  private final WindowDispatcher windows;

  Registry(
      PartyContext context,
      SchemaStore schemas,
      OwnerStore owners,
      ByProtocol<EnrolmentRules> protocols,
      WindowDispatcher windows) {
    super(context, schemas, owners, protocols, windows::recheck);
    this.windows = windows;
  }

  /**
   * Gives notice that a stream will have another policy, and tells whether to wait with the change.
   * See {@link Withdrawal}.
   */
  public boolean noticeOfPolicy(String name, PolicyText policy) {
    OwnedStream stream = owners.stream(name);
    return windows.giveNotice(stream, under(stream, policy));
  }

  /** The same for a stream that will release nothing more. */
  public boolean noticeOfStream(String name) {
    return windows.giveNotice(owners.stream(name), null);
  }

  /** The same for all of an owner's streams. */
  public boolean noticeOfOwner(String name) {
    boolean open = false;
    for (OwnedStream stream : owners.owner(name).streams()) {
      open |= windows.giveNotice(stream, null);
    }
    return open;
  }

  public GrantManager grants() {
    return new GrantManager(context, schemas, owners, commands());
  }

  public RetentionManager retention() {
    return new RetentionManager(context, schemas, owners, commands());
  }

  public void erase(String name) {
    HostedOwner owner = owners.owner(name);
    windows.withdraw(owner);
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
