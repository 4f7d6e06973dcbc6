package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A light server's one answer to a round's dropouts, with an HMAC tag.
 *
 * @param refusal why there are no pads, if there are none
 * @param pads for each row, the point that opens the total of everybody else, with any noise
 */
public record LightAnswer(
    Bytes plan,
    Bytes lightServer,
    long windowStart,
    Bytes setHash,
    @Nullable Refusal refusal,
    List<Bytes> pads) {
  public static final Format<LightAnswer> FORMAT =
      Format.of(FormatId.LIGHT_ANSWER, LightAnswer.class);
}
