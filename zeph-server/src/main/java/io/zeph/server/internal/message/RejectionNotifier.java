package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Annotation;
import io.zeph.shared.internal.message.Delegation;
import io.zeph.shared.internal.message.RejectionNotice;

/**
 * Tells a stream's controller that one of its messages was rejected. Devices read no topic, so only
 * the owner can be told.
 */
public final class RejectionNotifier {
  private final ServiceContext service;
  private final ServerOutbox outbox;

  public RejectionNotifier(ServiceContext service, ServerOutbox outbox) {
    this.service = service;
    this.outbox = outbox;
  }

  /** For an annotation that the key in its certificate has signed. */
  public void ofAnnotation(Annotation rejected, Rejection reason, long now) {
    send(rejected, rejected.version(), reason, now);
  }

  public void ofRecord(Annotation stream, Rejection reason, long now) {
    send(stream, RejectionNotice.RECORD, reason, now);
  }

  public void ofCommand(Annotation stream, SignedCommand command, Rejection reason, long now) {
    // Controllers do send copies, which are set aside without any loss.
    if (reason != Rejection.REPLAYED
        && command.isSignedBy(Trust.parseUnverified(stream.certificate()).keys())) {
      send(stream, RejectionNotice.ORDER, reason, now);
    }
  }

  private void send(Annotation annotation, long version, Rejection reason, long now) {
    Identity owner = Trust.parseUnverified(annotation.certificate());
    Bytes party = Delegation.partyOf(owner, annotation.delegation()).id();
    RejectionNotice notice =
        new RejectionNotice(
                owner.keys().id(), annotation.stream(), version, reason.code(), now, Bytes.EMPTY)
            .signed(service.topics().deployment(), service.keys());
    outbox.toController(
        service.partitions().ofController(party), RejectionNotice.FORMAT.encode(notice));
  }
}
