package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Cover;
import io.zeph.crypto.internal.engine.Gcm;
import io.zeph.crypto.internal.engine.KeyPurpose;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/** Opens the envelopes of a range of windows at one resolution, and so only their borders. */
public final class WindowKeys {
  /** Two border keys with their MAC keys, and a tag. */
  public static final int ENVELOPE_BYTES = 5 * Backend.AES_KEY_LENGTH;

  /** A leaf's key only ever seals one plaintext. */
  private static final Nonce ONLY = new Nonce(0, 0);

  private final Cover cover;
  private final long resolution;

  /** Throws {@link IllegalArgumentException} if the cover does not have the range's shape. */
  public WindowKeys(long fromTick, long untilTick, long resolution, List<Secret> cover) {
    this.cover =
        new Cover(
            fromTick / resolution,
            untilTick / resolution,
            cover.stream().map(Secret::expose).toList());
    this.resolution = resolution;
  }

  static Bytes seal(byte[] key, BorderKey opening, BorderKey closing) {
    ByteBuffer keys = ByteBuffer.allocate(4 * Backend.AES_KEY_LENGTH);
    for (BorderKey border : List.of(opening, closing)) {
      keys.put(border.pad().expose()).put(border.mac().expose());
    }
    return Bytes.of(Gcm.seal(key, ONLY, keys.array()));
  }

  /** The keys in some envelopes, which are found by the first tick of their window. */
  public BorderKeys in(LongFunction<Optional<Bytes>> envelopes) {
    return new BorderKeys() {
      @Override
      public Optional<BorderKey> opening(long tick) {
        return open(envelopes, tick, 0);
      }

      @Override
      public Optional<BorderKey> closing(long tick) {
        return open(envelopes, tick - resolution, 2);
      }
    };
  }

  private Optional<BorderKey> open(LongFunction<Optional<Bytes>> envelopes, long tick, int place) {
    if (tick % resolution != 0) {
      return Optional.empty();
    }
    return envelopes
        .apply(tick)
        .filter(each -> each.length() == ENVELOPE_BYTES)
        .flatMap(
            envelope ->
                cover
                    .key(tick / resolution, KeyPurpose.ENVELOPE)
                    .flatMap(key -> Gcm.open(key, ONLY, envelope.toArray())))
        .map(keys -> new BorderKey(keyAt(keys, place), keyAt(keys, place + 1)));
  }

  private static Secret keyAt(byte[] keys, int place) {
    int offset = place * Backend.AES_KEY_LENGTH;
    return Secret.of(Arrays.copyOfRange(keys, offset, offset + Backend.AES_KEY_LENGTH));
  }
}
