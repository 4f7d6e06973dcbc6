package io.zeph.controller.internal;

import io.zeph.controller.PolicyText;
import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.controller.internal.audit.AuditFile;
import io.zeph.controller.internal.audit.AuditLog;
import io.zeph.controller.internal.budget.ReleaseLog;
import io.zeph.controller.internal.grant.GrantManager;
import io.zeph.controller.internal.grant.RetentionManager;
import io.zeph.controller.internal.move.OwnerExport;
import io.zeph.controller.internal.move.OwnerImport;
import io.zeph.controller.internal.owner.EnrolmentRules;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerRegistry;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.SchemaStore;
import io.zeph.controller.internal.token.WindowDispatcher;
import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.plan.ByProtocol;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.message.Credentials;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All changes that owners can make: those of {@link OwnerRegistry}, and those that touch grants or
 * spending.
 */
public final class Registry extends OwnerRegistry {
  private final WindowDispatcher windows;
  private final ReleaseLog releases;

  Registry(
      PartyContext context,
      SchemaStore schemas,
      OwnerStore owners,
      ByProtocol<EnrolmentRules> protocols,
      WindowDispatcher windows,
      ReleaseLog releases) {
    super(context, schemas, owners, protocols, windows::recheck);
    this.windows = windows;
    this.releases = releases;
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

  /** As {@link #noticeOfOwner}, but an export can be repeated once the owner is gone. */
  public boolean noticeOfExport(String name) {
    return owners.find(name).isPresent() && noticeOfOwner(name);
  }

  /**
   * Takes the owner's new certificate in DER. The file must not be handed out before the outbox is
   * delivered, or the transformer would refuse the old key's last commands.
   */
  public String exportOwner(String name, Bytes certificate) {
    return new OwnerExport(context, owners, transfer(), windows::withdraw).run(name, certificate);
  }

  /** The credentials must not be handed out before the outbox is delivered. */
  public List<Credentials> importOwner(String name, String file, @Nullable Instant border) {
    return new OwnerImport(context, owners, transfer(), releases, grants())
        .run(name, file, border).stream().map(this::credentials).toList();
  }

  /**
   * The file must not be handed out before the journal has this commit, or a restore could undo it.
   */
  public String auditTrail(String name) {
    HostedOwner owner = owners.owner(name);
    Bytes certificate = owner.certificate(context.ledger());
    if (certificate == null) {
      throw new InvalidInputException("the owner '" + name + "' has no certificate yet");
    }
    AuditLog audit = owners.audit(owner);
    audit.addReleases();
    return AuditFile.write(context, audit.entries(), certificate, owner::sign);
  }

  /** Its id stays taken, and what it has spent stays spent. */
  public void deleteStream(String name) {
    OwnedStream stream = owners.stream(name);
    retention().deleteForGood(name);
    grants().endAll(stream);
    shred(stream);
    owners.audit(stream.owner()).add(AuditEvent.of("stream_deleted", name));
  }
}
