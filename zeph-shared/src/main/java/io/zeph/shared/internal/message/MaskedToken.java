package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WireName;
import io.zeph.shared.internal.wire.Words;

/**
 * A party's one answer to a batch of requests in a plan with trustees, with a GMAC tag under {@code
 * nonce}.
 *
 * @param values for each member that the descriptor does not omit, its stream's token plus a mask
 *     for each trustee
 */
public record MaskedToken(
    Bytes plan,
    @WireName("controller") Bytes party,
    long windowStart,
    Descriptor descriptor,
    Nonce nonce,
    Words values) {
  public static final Format<MaskedToken> FORMAT =
      Format.of(FormatId.MASKED_TOKEN, MaskedToken.class);
}
