package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.ServerOutbox;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.wire.Untrusted;
import java.util.Optional;

/**
 * Forwards a sealed copy of an annotation or command to its stream's shard. A controller resends
 * such copies after a loss, and may no longer know which stream they are for.
 */
final class ResentMessages {
  private ResentMessages() {}

  static Optional<Rejection> passOn(byte[] message, ServiceContext service, ServerOutbox outbox) {
    Topics topics = service.topics();
    byte[] original =
        Resend.FORMAT
            .tryDecode(message)
            .filter(Resend.Copy.class::isInstance)
            .flatMap(copy -> ((Resend.Copy) copy).open(topics, service.keys()))
            .orElse(new byte[0]);
    Optional<String> stream = Untrusted.decode(() -> streamOf(original)).filter(Names::isValid);
    stream.ifPresent(id -> outbox.toStream(id, original));
    return stream.isPresent() ? Optional.empty() : Optional.of(Rejection.MALFORMED);
  }

  private static String streamOf(byte[] message) {
    return SignedAnnotation.FORMAT.matches(message)
        ? SignedAnnotation.FORMAT.decode(message).annotation().stream()
        : SignedCommand.FORMAT.decode(message).body().stream();
  }
}
