package io.zeph.crypto.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Pack.longToBigEndian;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Cover;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.crypto.internal.engine.KeyPurpose;
import io.zeph.crypto.internal.engine.KeyTree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** All keys of one column under one master secret, from which grants are cut. Not thread-safe. */
public final class ColumnSecrets {
  private final Backend.Blocks aes = Engine.current().backend().blocks();
  private final Secret master;
  private final byte[] stream;
  private final byte[] definition;
  private final long skipTicks;
  private final KeyTree ticks;
  private final Map<Long, KeyTree> windowTrees = new HashMap<>();

  public ColumnSecrets(Secret master, String streamId, ColumnSpec column, long skipTicks) {
    this.master = master;
    this.stream = streamId.getBytes(UTF_8);
    this.definition = column.definition().toArray();
    this.skipTicks = skipTicks;
    this.ticks =
        new KeyTree(
            aes, ColumnSet.root(Kdf.extract(master), streamId, column).expose(), Node.TICK_BITS);
  }

  /** The roots that hold exactly the leaves {@code [fromTick, untilTick)}. */
  public List<Secret> cover(long fromTick, long untilTick) {
    return Cover.roots(ticks, fromTick, untilTick);
  }

  /** The keys that close the tick before this one. They open nothing later. */
  public BorderKey closing(long tick) {
    return tick % skipTicks == 0
        ? keys(tick - 1, KeyPurpose.CLOSE, KeyPurpose.MAC_CLOSE)
        : opening(tick);
  }

  /** The roots that open the envelopes of the windows between two of their borders. */
  public List<Secret> windowCover(long resolution, long fromTick, long untilTick) {
    return Cover.roots(windowTree(resolution), fromTick / resolution, untilTick / resolution);
  }

  /** Seals both border keys of the window that starts at a tick. */
  public Bytes envelope(long resolution, long tick) {
    return WindowKeys.seal(
        windowTree(resolution).key(tick / resolution, KeyPurpose.ENVELOPE),
        opening(tick),
        closing(tick + resolution));
  }

  /** The key of the column's MAC multipliers. Whoever has it can verify MACs, and forge them. */
  public Secret multiplierKey() {
    return Kdf.derive(
        master, "zeph/v1/mac-multipliers", Backend.AES_KEY_LENGTH, stream, definition);
  }

  /** The key of a node's MAC pad, as a record's head or as its tail. */
  byte[] macKey(Node node, boolean head) {
    if (node.inner()) {
      return ticks.key(node.tick(), KeyPurpose.MAC_INNER);
    }
    return head && node.tick() % skipTicks == 0
        ? ticks.key(node.tick() - 1, KeyPurpose.MAC_CLOSE)
        : ticks.key(node.tick(), KeyPurpose.MAC_OPEN);
  }

  void erase() {
    ticks.erase();
  }

  private BorderKey opening(long tick) {
    return keys(tick, KeyPurpose.OPEN, KeyPurpose.MAC_OPEN);
  }

  private BorderKey keys(long leaf, KeyPurpose pad, KeyPurpose mac) {
    return new BorderKey(Secret.of(ticks.key(leaf, pad)), Secret.of(ticks.key(leaf, mac)));
  }

  private KeyTree windowTree(long resolution) {
    if (resolution < 1 || skipTicks % resolution != 0) {
      throw new IllegalArgumentException("a resolution must divide the skip period");
    }
    return windowTrees.computeIfAbsent(
        resolution,
        unused -> {
          Secret root =
              Kdf.derive(
                  master,
                  "zeph/v1/window-tree",
                  Backend.AES_KEY_LENGTH,
                  stream,
                  definition,
                  longToBigEndian(resolution));
          return new KeyTree(aes, root.expose(), Node.TICK_BITS);
        });
  }
}
