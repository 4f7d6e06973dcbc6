package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Refusal;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import org.jspecify.annotations.Nullable;

/**
 * A controller's yes or no to a {@link Request}, with an HMAC tag. A later answer replaces an
 * earlier one.
 *
 * @param refusal why the stream cannot take part, if it cannot
 * @param deferred whether the answer waits on what other windows have reserved
 * @param attempt the request's
 */
@Changed(in = 2, was = Ready.ReadyV1.class)
public record Ready(
    Bytes plan,
    Bytes controller,
    long windowStart,
    int member,
    @Nullable Refusal refusal,
    boolean deferred,
    int attempt) {

  public static final Format<Ready> FORMAT = Format.of(FormatId.READY_MESSAGE, Ready.class);

  record ReadyV1(
      Bytes plan,
      Bytes controller,
      long windowStart,
      int member,
      @Nullable Refusal refusal,
      boolean deferred)
      implements Frozen<Ready> {
    @Override
    public Ready upgrade() {
      return new Ready(plan, controller, windowStart, member, refusal, deferred, 0);
    }
  }
}
