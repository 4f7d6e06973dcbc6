package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * A party's yes or no to one {@link Request}. It travels in a {@link ReadyBatch}. A later answer
 * replaces an earlier one.
 *
 * @param refusal why the stream cannot take part, if it cannot
 * @param deferred whether the answer waits on what other windows have reserved
 * @param attempt the request's
 */
public record Ready(
    Bytes plan,
    Bytes party,
    long windowStart,
    int member,
    @Nullable Refusal refusal,
    boolean deferred,
    int attempt) {}
