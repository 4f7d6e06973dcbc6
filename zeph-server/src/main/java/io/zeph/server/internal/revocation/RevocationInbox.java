package io.zeph.server.internal.revocation;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.server.internal.message.Command;
import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.revocation.Assembly;
import io.zeph.shared.internal.revocation.Notice;
import java.util.Optional;

/**
 * Passes on to the policy manager the revocation lists that reach one machine: from parties and
 * readers, and from this instance's operator. Whoever offers a list does so until it comes back, so
 * nothing here is stored.
 */
public final class RevocationInbox {
  private final ServiceContext service;
  private final ServerOutbox outbox;
  private final Assembly assembly = new Assembly();
  private Revocations passedOn = Revocations.NONE;

  public RevocationInbox(ServiceContext service, ServerOutbox outbox) {
    this.service = service;
    this.outbox = outbox;
  }

  /** Takes any bytes that claim to be a notice. */
  public Optional<Rejection> handle(byte[] message) {
    Notice notice = Notice.FORMAT.tryDecode(message).orElse(null);
    if (notice instanceof Notice.Wanted) {
      send(notice);
      return Optional.empty();
    }
    return notice instanceof Notice.Part part ? offer(part) : Optional.of(Rejection.MALFORMED);
  }

  public Optional<Rejection> offer(Notice.Part part) {
    Optional<Bytes> der = assembly.add(part);
    Optional<RevocationList> list = der.flatMap(service::readRevocationList);
    list.ifPresent(this::passOn);
    return der.isPresent() && list.isEmpty() ? Optional.of(Rejection.FORGED) : Optional.empty();
  }

  @SuppressWarnings("ReferenceEquality") // Any new list makes a new object.
  public boolean hasWork() {
    return service.configuredRevocations() != passedOn;
  }

  public void step() {
    if (hasWork()) {
      passedOn = service.configuredRevocations();
      passedOn.lists().forEach(this::passOn);
    }
  }

  private void passOn(RevocationList list) {
    if (service.storedRevocations().lacks(list)) {
      Notice.Part.of(list).forEach(this::send);
    }
  }

  public void send(Notice notice) {
    outbox.toManager(new Command.Revocations(notice));
    outbox.requestCommit();
  }
}
