package io.zeph.server.internal.shard;

import io.zeph.server.internal.message.Post;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Service;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Names;
import io.zeph.shared.internal.message.Resend;
import io.zeph.shared.internal.message.SignedAnnotation;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.wire.Untrusted;
import java.util.Optional;

/** Opens what a controller sends again. It no longer knows the stream, and so not its partition. */
final class Copies {
  private Copies() {}

  static Optional<Rejection> passOn(byte[] message, Service service, Post post) {
    Topics topics = service.topics();
    byte[] original =
        Resend.FORMAT
            .tryDecode(message)
            .filter(Resend.Copy.class::isInstance)
            .flatMap(copy -> ((Resend.Copy) copy).open(topics, service.keys()))
            .orElse(new byte[0]);
    Optional<String> stream = Untrusted.decode(() -> streamOf(original)).filter(Names::isValid);
    stream.ifPresent(id -> post.toStream(id, original));
    return stream.isPresent() ? Optional.empty() : Optional.of(Rejection.MALFORMED);
  }

  private static String streamOf(byte[] message) {
    return SignedAnnotation.FORMAT.matches(message)
        ? SignedAnnotation.FORMAT.decode(message).annotation().stream()
        : SignedCommand.FORMAT.decode(message).body().stream();
  }
}
