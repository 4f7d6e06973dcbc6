package io.zeph.crypto.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Cover;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.crypto.internal.engine.Gcm;
import io.zeph.crypto.internal.engine.KeyPurpose;
import io.zeph.crypto.internal.engine.KeyTree;
import java.util.List;

/** Encrypts raw payloads under one key per tick, from a tree of their own. Not thread-safe. */
public final class PayloadCipher {
  private final KeyTree tree;

  private PayloadCipher(KeyTree tree) {
    this.tree = tree;
  }

  public static PayloadCipher create(Secret master, String streamId, Bytes definition) {
    Secret root =
        Kdf.derive(
            master,
            "zeph/v1/payload-tree",
            Backend.AES_KEY_LENGTH,
            streamId.getBytes(UTF_8),
            definition.toArray());
    return new PayloadCipher(
        new KeyTree(Engine.current().backend().blocks(), root.expose(), Node.TICK_BITS));
  }

  /** The result is 16 bytes longer. A nonce must not serve two payloads of one tick. */
  public Bytes seal(long tick, Nonce nonce, byte[] plaintext) {
    if (tick >>> Node.TICK_BITS != 0) {
      throw new IllegalArgumentException("tick " + tick + " is outside the key tree");
    }
    return Bytes.of(Gcm.seal(tree.key(tick, KeyPurpose.PAYLOAD), nonce, plaintext));
  }

  /** The keys that open exactly the ticks {@code [fromTick, untilTick)}, for their release. */
  public List<Bytes> cover(long fromTick, long untilTick) {
    return Cover.roots(tree, fromTick, untilTick).stream()
        .map(key -> Bytes.of(key.expose()))
        .toList();
  }
}
