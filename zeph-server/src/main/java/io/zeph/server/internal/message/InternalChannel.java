package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.Service;
import io.zeph.shared.internal.wire.Format;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Authenticates what the transformer's parts say to each other, since devices and controllers can
 * write to the same topics. It is not thread-safe.
 */
public final class InternalChannel {
  private final MacKey key;

  public InternalChannel(Service service) {
    key =
        MacKey.of(
            Kdf.derive(
                service.keys().seed(),
                "zeph/v1/transformer-channel",
                32,
                Bytes.utf8(service.topics().deployment()).toArray()));
  }

  public <T> byte[] seal(Format<T> format, T message) {
    return format.encodeTagged(message, key::hmac);
  }

  /** Passes a message on if the transformer wrote it. Nothing else is even decoded. */
  public <T> Optional<Rejection> open(Format<T> format, byte[] bytes, Consumer<T> handler) {
    if (!format.matches(bytes) || Format.taggedLength(bytes) <= 0) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!key.verifyHmac(bytes, Format.taggedLength(bytes), Format.tagOf(bytes))) {
      return Optional.of(Rejection.FORGED);
    }
    handler.accept(format.decodeTagged(bytes));
    return Optional.empty();
  }
}
