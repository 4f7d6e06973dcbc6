package io.zeph.crypto.internal.release;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.engine.Aes;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Gcm;
import io.zeph.crypto.internal.engine.KeyTree;
import io.zeph.crypto.internal.engine.Purpose;
import io.zeph.crypto.internal.engine.Subtree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Opens the raw payloads of the ticks that a controller released. Not thread-safe. */
public final class ReleasedPayloadKeys {
  private final List<Subtree> shape;
  private final List<KeyTree> trees;

  private ReleasedPayloadKeys(List<Subtree> shape, List<KeyTree> trees) {
    this.shape = shape;
    this.trees = trees;
  }

  /** Throws {@link IllegalArgumentException} if the cover does not have the range's shape. */
  public static ReleasedPayloadKeys of(long fromTick, long untilTick, List<Bytes> cover) {
    List<Subtree> shape = Subtree.cover(fromTick, untilTick);
    if (cover.size() != shape.size()) {
      throw new IllegalArgumentException(
          "this range needs " + shape.size() + " keys, not " + cover.size());
    }
    Aes aes = new Aes();
    List<KeyTree> trees = new ArrayList<>();
    for (int i = 0; i < shape.size(); i++) {
      if (cover.get(i).length() != Backend.AES_KEY_LENGTH) {
        throw new IllegalArgumentException("key " + i + " of the cover is not 16 bytes long");
      }
      trees.add(new KeyTree(aes, cover.get(i).toArray(), shape.get(i).height()));
    }
    return new ReleasedPayloadKeys(shape, trees);
  }

  /** Empty if the tick was not released, or the ciphertext is not authentic. */
  public Optional<byte[]> open(long tick, Nonce nonce, Bytes ciphertext) {
    for (int i = 0; i < shape.size(); i++) {
      if (shape.get(i).contains(tick)) {
        return Gcm.open(trees.get(i).key(tick, Purpose.PAYLOAD), nonce, ciphertext.toArray());
      }
    }
    return Optional.empty();
  }
}
