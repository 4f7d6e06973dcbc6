package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.internal.wire.Changed;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import io.zeph.shared.internal.wire.Frozen;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a producer needs to continue its chain after a restart. It holds no key and no readable
 * value.
 *
 * @param keyId tells the credentials that wrote this state from any others
 * @param tip the head of the last record
 * @param events how many readings of the tip's tick are in records already
 * @param reports null unless the device sends two-server reports
 * @param sensor null unless the device has had one. It also has the open tick's reading.
 */
@Changed(in = 2, was = ChainState.ChainStateV1.class)
public record ChainState(
    int epoch,
    long keyId,
    long chain,
    Node tip,
    long live,
    int events,
    @Nullable ReportState reports,
    @Nullable SensorState sensor) {
  public static final Format<ChainState> FORMAT =
      Format.of(FormatId.PRODUCER_STATE, ChainState.class);

  record ChainStateV1(
      int epoch,
      long keyId,
      long chain,
      Node tip,
      long live,
      int events,
      @Nullable ReportState reports)
      implements Frozen<ChainState> {
    @Override
    public ChainState upgrade() {
      return new ChainState(epoch, keyId, chain, tip, live, events, reports, null);
    }
  }

  public ChainState {
    if (live < 0 || events < 0) {
      throw new IllegalArgumentException("a count cannot be negative");
    }
  }

  /** What a journal must hold of this state, behind an entry with an earlier one. */
  public ChainState since(@Nullable ChainState earlier) {
    return sensor == null || earlier == null || earlier.sensor == null
        ? this
        : with(sensor.since(earlier.sensor));
  }

  /** The whole state, if this is a journal's entry that follows another state. */
  public ChainState onTopOf(ChainState earlier) {
    return sensor == null || earlier.sensor == null ? this : with(sensor.onTopOf(earlier.sensor));
  }

  private ChainState with(SensorState other) {
    return new ChainState(epoch, keyId, chain, tip, live, events, reports, other);
  }

  /** The {@link #keyId} of the credentials with this authenticator. */
  public static long keyIdOf(StreamAuth auth) {
    return ByteBuffer.wrap(auth.derive("zeph/v1/producer-key-id").expose()).getLong();
  }
}
