package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A trustee's one answer to a window's set, with an HMAC tag.
 *
 * @param refusal why there are no values, if there are none
 * @param values minus the sum of its masks over the set, plus any noise and any recipient's pad
 * @param sealedPad empty unless the plan names a recipient
 * @param wrongTags some or all of the members whose tags are the cause of a refusal
 */
public record TrusteeAnswer(
    Bytes plan,
    Bytes trustee,
    long windowStart,
    Bytes setHash,
    @Nullable Refusal refusal,
    Words values,
    Bytes sealedPad,
    List<Integer> wrongTags) {
  public static final Format<TrusteeAnswer> FORMAT =
      Format.of(FormatId.TRUSTEE_ANSWER, TrusteeAnswer.class);
}
