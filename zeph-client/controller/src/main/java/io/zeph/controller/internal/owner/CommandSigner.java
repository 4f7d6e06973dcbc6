package io.zeph.controller.internal.owner;

import io.zeph.crypto.internal.Bytes;
import io.zeph.party.internal.ledger.OutgoingRecord;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.history.StorageCommand;
import java.util.Objects;
import java.util.function.Consumer;

/** Signs what an owner tells the transformer about a stream's history. */
public final class CommandSigner {
  private final PartyContext context;
  private final Annotator annotator;
  private final Consumer<HostedOwner> requireCertified;

  CommandSigner(PartyContext context, Annotator annotator, Consumer<HostedOwner> requireCertified) {
    this.context = context;
    this.annotator = annotator;
    this.requireCertified = requireCertified;
  }

  /** Refuses an owner whose commands the transformer would set aside. */
  public void requireCertified(OwnedStream stream) {
    requireCertified.accept(stream.owner());
  }

  public boolean isCertified(OwnedStream stream) {
    return stream.owner().isCertified(context);
  }

  public SignedCommand sign(OwnedStream stream, StorageCommand command, Bytes sealedKeys) {
    SignedCommand.Body body =
        new SignedCommand.Body(
            context.settings().topics().deployment(),
            stream.name(),
            annotator.nextVersion(),
            context.now(),
            Objects.requireNonNull(stream.owner().certificate(context.ledger())),
            command);
    return SignedCommand.sign(body, sealedKeys, stream.owner().keys());
  }

  public void send(OwnedStream stream, StorageCommand command) {
    send(stream, command, Bytes.EMPTY);
  }

  public void send(OwnedStream stream, StorageCommand command, Bytes sealedKeys) {
    Bytes bytes = Bytes.of(SignedCommand.FORMAT.encode(sign(stream, command, sealedKeys)));
    context
        .outbox()
        .add(new OutgoingRecord(context.settings().topics().records(), stream.name(), bytes));
    if (!(command instanceof StorageCommand.Grant || command instanceof StorageCommand.Envelopes)) {
      new Retractions(context).keep(stream.owner(), bytes.toArray());
    }
  }
}
