package io.zeph.controller.internal.move;

import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.controller.internal.audit.AuditLog;
import io.zeph.controller.internal.budget.ReleaseLog;
import io.zeph.controller.internal.grant.GrantManager;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.StreamTransfer;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes over an owner from another ledger. A refusal rolls the transaction back. */
public record OwnerImport(
    PartyContext context,
    OwnerStore owners,
    StreamTransfer transfer,
    ReleaseLog releases,
    GrantManager grants) {

  /**
   * Returns the ids of the streams, each of which has a new epoch.
   *
   * @param border null for the next border of each policy's windows
   */
  public List<String> run(String name, String file, @Nullable Instant border) {
    HostedOwner owner = owners.owner(name);
    MovedOwner moved = verify(owner, MoveFile.parse(file));
    Ledger ledger = context.ledger();
    if (ledger.exists("SELECT 1 FROM arrival WHERE owner = ?", name)) {
      throw new InvalidInputException("the owner '" + name + "' has been imported already");
    }
    ledger.update(
        "INSERT INTO arrival VALUES (?, ?)",
        name,
        Trust.parseUnverified(moved.certificate()).keys().id());

    List<OwnedStream> streams = transfer.unpack(owner, moved.streams());
    // The lost commits may hold an earlier import of this file, and withdrawals after it.
    if (owner.account().restoredAt() != Long.MIN_VALUE) {
      streams.forEach(transfer::suspend);
    }
    AuditLog audit = owners.audit(owner);
    audit.addReleases();
    releases.inherit(name, owner.account(), moved.spending());
    audit.inherit(moved.audit().entries());
    audit.add(new AuditEvent("moved_in").with("key", owner.id().hex()));
    streams.forEach(stream -> transfer.resume(stream, border));
    moved.history().store(ledger, owner, grants);
    return streams.stream().map(OwnedStream::name).toList();
  }

  private MovedOwner verify(HostedOwner owner, MoveFile file) {
    if (!file.recipient().equals(owner.id())) {
      throw new InvalidInputException(
          "the file is not for this controller's owner '%s': it was exported for the certificate of another owner or controller"
              .formatted(owner.name()));
    }
    MoveFile.Opened opened = file.open(owner, transfer);
    MovedOwner moved = opened.owner();
    Identity from;
    try {
      // The old certificate may have run out since. A revoked one may be a thief's.
      from =
          context
              .trust()
              .verify(moved.certificate(), Role.OWNER, Instant.ofEpochMilli(moved.exportedAt()));
    } catch (UntrustedException e) {
      throw new InvalidInputException("the file's old certificate is refused: " + e.getMessage());
    }
    if (!from.name().equals(owner.name()) || !opened.isSignedBy(from.keys())) {
      throw new InvalidInputException("the file is not signed by the owner '" + owner.name() + "'");
    }
    String deployment = context.settings().topics().deployment();
    if (!moved.deployment().equals(deployment)) {
      throw new InvalidInputException(
          "the file is from the deployment %s, not '%s'"
              .formatted(Suggestions.quote(moved.deployment()), deployment));
    }
    // The old host holds the signing key, and must not reach this ledger's other owners.
    Set<String> streams = moved.streams().states().keySet();
    if (!moved.spending().isAllOf(streams) || !moved.history().areAllOf(owner.name(), streams)) {
      throw new InvalidInputException("the file names streams that are not the owner's");
    }
    return moved;
  }
}
