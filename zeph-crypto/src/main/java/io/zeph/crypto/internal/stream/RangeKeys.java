package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Cover;
import io.zeph.crypto.internal.engine.KeyPurpose;
import java.util.List;
import java.util.Optional;

/** Every border key of a range of ticks, from its cover and its last closing key. */
public final class RangeKeys implements BorderKeys {
  private final Cover cover;
  private final long untilTick;
  private final BorderKey last;
  private final long skipTicks;

  /** Throws {@link IllegalArgumentException} if the cover does not have the range's shape. */
  public RangeKeys(
      long fromTick, long untilTick, List<Secret> cover, BorderKey last, long skipTicks) {
    this.cover = new Cover(fromTick, untilTick, cover.stream().map(Secret::expose).toList());
    this.untilTick = untilTick;
    this.last = last;
    this.skipTicks = skipTicks;
  }

  @Override
  public Optional<BorderKey> opening(long tick) {
    return keys(tick, KeyPurpose.OPEN, KeyPurpose.MAC_OPEN);
  }

  @Override
  public Optional<BorderKey> closing(long tick) {
    if (tick == untilTick) {
      return Optional.of(last);
    }
    return tick % skipTicks == 0
        ? keys(tick - 1, KeyPurpose.CLOSE, KeyPurpose.MAC_CLOSE)
        : opening(tick);
  }

  private Optional<BorderKey> keys(long leaf, KeyPurpose pad, KeyPurpose mac) {
    return cover
        .key(leaf, pad)
        .map(key -> new BorderKey(Secret.of(key), Secret.of(cover.key(leaf, mac).orElseThrow())));
  }
}
