package io.zeph.producer.internal.chain;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.stream.StreamAuth;
import io.zeph.shared.internal.wire.Format;
import io.zeph.shared.internal.wire.FormatId;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a producer needs to continue its chain after a restart. It holds no key and no value.
 *
 * @param keyId tells the credentials that wrote this state from any others
 * @param tip the head of the last record
 * @param events how many readings of the tip's tick are in records already
 * @param reports null unless the device sends two-server reports
 */
public record ChainState(
    int epoch,
    long keyId,
    long chain,
    Node tip,
    long live,
    int events,
    @Nullable ReportState reports) {
  public static final Format<ChainState> FORMAT =
      Format.of(FormatId.PRODUCER_STATE, ChainState.class);

  public ChainState {
    if (live < 0 || events < 0) {
      throw new IllegalArgumentException("a count cannot be negative");
    }
  }

  /** The {@link #keyId} of the credentials with this authenticator. */
  public static long keyIdOf(StreamAuth auth) {
    return ByteBuffer.wrap(auth.derive("zeph/v1/producer-key-id").expose()).getLong();
  }
}
