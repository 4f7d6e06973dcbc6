package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.auth.MacKey;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;

/**
 * A light server's answer to a registration, with an HMAC tag. Neither value opens anything.
 *
 * @param registration the {@link Registration#context} of what it answers
 * @param commitment to the device's key, against which reports are verified
 * @param offset the device's key, minus the one that the light server derives for it
 */
public record KeyReceipt(
    Bytes lightServer, String stream, Bytes registration, Bytes commitment, Bytes offset) {
  public static final Format<KeyReceipt> FORMAT = Format.of(FormatId.KEY_RECEIPT, KeyReceipt.class);

  /** The key of the tag, from the X25519 secret between the light server and the service. */
  public static MacKey channel(Secret agreed, Bytes lightServer) {
    return MacKey.of(Channel.key(agreed, Bytes.EMPTY, lightServer));
  }
}
