package io.zeph.crypto.internal.release;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.engine.Cover;
import io.zeph.crypto.internal.engine.Gcm;
import io.zeph.crypto.internal.engine.KeyPurpose;
import java.util.List;
import java.util.Optional;

/** Opens the raw payloads of the ticks that a controller released. Not thread-safe. */
public final class ReleasedPayloadKeys {
  private final Cover cover;

  private ReleasedPayloadKeys(Cover cover) {
    this.cover = cover;
  }

  /** Throws {@link IllegalArgumentException} if the cover does not have the range's shape. */
  public static ReleasedPayloadKeys of(long fromTick, long untilTick, List<Bytes> cover) {
    return new ReleasedPayloadKeys(
        new Cover(fromTick, untilTick, cover.stream().map(Bytes::toArray).toList()));
  }

  /** Empty if the tick was not released, or the ciphertext is not authentic. */
  public Optional<byte[]> open(long tick, Nonce nonce, Bytes ciphertext) {
    return cover
        .key(tick, KeyPurpose.PAYLOAD)
        .flatMap(key -> Gcm.open(key, nonce, ciphertext.toArray()));
  }
}
