package io.zeph.producer.internal.outbox;

import io.zeph.crypto.internal.Bytes;
import io.zeph.producer.internal.chain.ChainState;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import org.jspecify.annotations.Nullable;

/**
 * A stream's readings that are in no record yet. It never leaves the device.
 *
 * @param follows the state of the stream's last journal entry, if it had one. The next entry holds
 *     these readings, and so makes this void.
 * @param state differs from that if a chain has begun since
 */
public record OpenTick(
    StreamKey key, @Nullable ChainState follows, ChainState state, Bytes sealed) {
  static final Format<OpenTick> FORMAT = Format.of(FormatId.PRODUCER_OPEN_TICK, OpenTick.class);
}
