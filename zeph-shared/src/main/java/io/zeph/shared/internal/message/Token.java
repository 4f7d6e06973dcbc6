package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.WireName;
import io.zeph.shared.internal.wire.Words;
import java.util.List;

/**
 * A party's window token: the numbers that help to decrypt one window's total for one member set.
 * It has a GMAC tag under {@code nonce}.
 *
 * @param values what, added to the sum of the ciphertexts and the other tokens, gives the output
 * @param payloadKeys for each raw attribute that the plan opens, the cover of the window's ticks
 * @param sealedPad empty unless the plan names a recipient
 */
public record Token(
    Bytes plan,
    @WireName("controller") Bytes party,
    long windowStart,
    Bytes setHash,
    Nonce nonce,
    Words values,
    List<List<Bytes>> payloadKeys,
    Bytes sealedPad) {

  public static final Format<Token> FORMAT = Format.of(FormatId.TOKEN, Token.class);
}
