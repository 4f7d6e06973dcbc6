package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;

/**
 * A controller's one answer to a request in a plan with trustees, with a GMAC tag under {@code
 * nonce}.
 *
 * @param values one stream's token, plus a mask for each trustee
 */
public record MaskedToken(
    Bytes plan,
    Bytes controller,
    long windowStart,
    Descriptor descriptor,
    Nonce nonce,
    Words values) {
  public static final Format<MaskedToken> FORMAT =
      Format.of(FormatId.MASKED_TOKEN, MaskedToken.class);
}
