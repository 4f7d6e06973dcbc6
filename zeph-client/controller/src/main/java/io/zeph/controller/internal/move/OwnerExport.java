package io.zeph.controller.internal.move;

import io.zeph.controller.internal.audit.AuditEvent;
import io.zeph.controller.internal.audit.AuditLog;
import io.zeph.controller.internal.budget.Spending;
import io.zeph.controller.internal.grant.HistoryRows;
import io.zeph.controller.internal.owner.HostedOwner;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.StreamTransfer;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PublicKeys;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.party.internal.ledger.Ledger;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Suggestions;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives an owner up to another ledger. One commit deletes the owner and stores the file, so the
 * file has all that this ledger ever released, and only one ledger can take it.
 */
public record OwnerExport(
    PartyContext context,
    OwnerStore owners,
    StreamTransfer transfer,
    Consumer<HostedOwner> withdraw) {

  /**
   * Returns the file for the owner's new certificate in DER, and the same one when it is repeated.
   */
  public String run(String name, Bytes certificate) {
    Ledger ledger = context.ledger();
    Optional<String> earlier =
        context
            .trust()
            .signedByIssuer(certificate)
            .filter(to -> to.name().equals(name))
            .flatMap(this::fileFor);
    if (earlier.isPresent()) {
      if (owners.find(name).isPresent()) {
        throw new InvalidInputException(
            "an earlier owner '"
                + name
                + "' was exported for this certificate: use one with new keys");
      }
      return earlier.get();
    }
    HostedOwner owner = owners.owner(name);
    PublicKeys recipient = recipient(owner, certificate);
    StreamTransfer.Streams streams = transfer.pack(owner);
    AuditLog audit = owners.audit(owner);
    audit.addReleases();
    audit.add(new AuditEvent("moved_out").with("to_key", recipient.id().hex()));
    MovedOwner moved =
        new MovedOwner(
            context.settings().topics().deployment(),
            Objects.requireNonNull(owner.certificate(context.ledger())),
            context.now(),
            streams,
            Spending.of(owner.account()),
            HistoryRows.of(ledger, owner),
            MovedAudit.of(audit.entries()));
    MoveFile file = MoveFile.seal(moved, owner::sign, recipient, context.random());
    ledger.update(
        "INSERT INTO departure VALUES (?, ?)", file.recipient(), MoveFile.FORMAT.encode(file));
    withdraw.accept(owner);
    transfer.forget(owner);
    return file.toText();
  }

  private Optional<String> fileFor(Identity to) {
    return context
        .ledger()
        .query(
            "SELECT file FROM departure WHERE to_key = ?",
            row -> MoveFile.FORMAT.decode(row.getBytes(1)).toText(),
            to.keys().id())
        .stream()
        .findAny();
  }

  private PublicKeys recipient(HostedOwner owner, Bytes certificate) {
    Identity to;
    try {
      to = context.verify(certificate, Role.OWNER);
    } catch (UntrustedException e) {
      throw new InvalidInputException("the new certificate is refused: " + e.getMessage());
    }
    if (!to.name().equals(owner.name())) {
      throw new InvalidInputException(
          "the new certificate is for %s, not '%s'"
              .formatted(Suggestions.quote(to.name()), owner.name()));
    }
    // Both keys are destroyed by then, and nobody could open the file.
    if (to.keys().id().equals(owner.id())
        || context
            .ledger()
            .exists(
                "SELECT 1 FROM arrival WHERE owner = ? AND from_key = ?",
                owner.name(),
                to.keys().id())) {
      throw new InvalidInputException(
          "this is the owner's present or previous certificate: create and certify the owner on the"
              + " new controller first");
    }
    return to.keys();
  }
}
