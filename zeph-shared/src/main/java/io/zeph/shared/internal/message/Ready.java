package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import org.jspecify.annotations.Nullable;

/**
 * A controller's yes or no to a {@link Request}, with an HMAC tag. A later answer replaces an
 * earlier one.
 *
 * @param refusal why the stream cannot take part, if it cannot
 * @param deferred whether the answer waits on what other windows have reserved
 */
public record Ready(
    Bytes plan,
    Bytes controller,
    long windowStart,
    int member,
    @Nullable Refusal refusal,
    boolean deferred) {

  public static final Format<Ready> FORMAT = Format.of(FormatId.READY_MESSAGE, Ready.class);
}
