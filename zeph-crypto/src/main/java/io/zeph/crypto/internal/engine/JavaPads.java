package io.zeph.crypto.internal.engine;

import io.zeph.crypto.internal.Node;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Pads in pure Java. The last pad is kept, since the next record or window starts with it. */
final class JavaPads implements Backend.Pads {
  private final Aes aes = new Aes();
  private final KeyTree[] trees;
  private final int[] widths;
  private final long[] pad;
  private @Nullable PadId loaded;
  private boolean closed;

  JavaPads(byte[] roots, int[] widths) {
    this.widths = widths.clone();
    this.pad = new long[Arrays.stream(widths).sum()];
    this.trees = new KeyTree[widths.length];
    for (int i = 0; i < trees.length; i++) {
      byte[] root = Arrays.copyOfRange(roots, i * Aes.BLOCK, (i + 1) * Aes.BLOCK);
      trees[i] = new KeyTree(aes, root, Node.TICK_BITS);
    }
  }

  @Override
  public void apply(PadId from, PadId to, boolean subtract, long[] values) {
    if (closed) {
      throw new IllegalStateException("these keys are closed");
    }
    add(from, subtract ? 1 : -1, values);
    add(to, subtract ? -1 : 1, values);
  }

  @Override
  public void close() {
    closed = true;
    Arrays.fill(pad, 0);
    for (KeyTree tree : trees) {
      tree.erase();
    }
  }

  private void add(PadId id, long sign, long[] values) {
    if (!id.equals(loaded)) {
      load(id);
    }
    for (int i = 0; i < pad.length; i++) {
      values[i] += sign * pad[i];
    }
  }

  private void load(PadId id) {
    loaded = null;
    Arrays.fill(pad, 0);
    byte[] nonce = id.nonce().toArray();
    int offset = 0;
    for (int i = 0; i < trees.length; i++) {
      aes.addKeystream(trees[i].key(id.leaf(), id.purpose()), nonce, 1, pad, offset, widths[i]);
      offset += widths[i];
    }
    loaded = id;
  }
}
