package io.zeph.server.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.server.internal.runtime.Rejection;
import io.zeph.server.internal.runtime.ServiceContext;
import io.zeph.server.internal.runtime.Tags;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.Optional;
import java.util.function.Function;

/**
 * Authenticates what the transformer's parts say to each other, since devices and controllers can
 * write to the same topics. It is not thread-safe.
 */
public final class InternalChannel {
  /**
   * The sender of an analyst's commands. Their ids prevent replays, so they have no sequence
   * numbers.
   */
  static final String ANALYST = "";

  /**
   * A message with its sender, number and target partition, so that it cannot be replayed.
   *
   * @param sequence rises with each message of the sender
   */
  public record Envelope(String sender, long sequence, int partition, Bytes message) {
    public static final Format<Envelope> FORMAT =
        Format.of(FormatId.INTERNAL_MESSAGE, Envelope.class);
  }

  private final MacKey key;

  public InternalChannel(ServiceContext service) {
    key =
        MacKey.of(
            Kdf.derive(
                service.keys().seed(),
                "zeph/v1/transformer-channel",
                32,
                Bytes.utf8(service.topics().deployment()).toArray()));
  }

  /** Seals an analyst's command. */
  public byte[] seal(Command command) {
    return seal(new Envelope(ANALYST, 0, 0, Bytes.of(Command.FORMAT.encode(command))));
  }

  byte[] seal(Envelope envelope) {
    return Envelope.FORMAT.encodeTagged(envelope, key::hmac);
  }

  /** Passes a message on if the transformer wrote it. Nothing else is even decoded. */
  Optional<Rejection> open(byte[] bytes, Function<Envelope, Optional<Rejection>> handler) {
    if (!Envelope.FORMAT.matches(bytes) || Format.taggedLength(bytes) <= 0) {
      return Optional.of(Rejection.MALFORMED);
    }
    if (!Tags.hasHmac(bytes, key)) {
      return Optional.of(Rejection.FORGED);
    }
    return handler.apply(Envelope.FORMAT.decodeTagged(bytes));
  }
}
