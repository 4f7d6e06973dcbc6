package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import java.util.Arrays;
import java.util.List;

/**
 * The additively homomorphic cipher of one stream. A column's pads depend on the master secret, the
 * stream id and its definition, and not on the other columns. Not thread-safe.
 */
public final class StreamCipher implements AutoCloseable {

  private final Backend.Pads pads;
  private final ColumnSet columns;

  private StreamCipher(Backend.Pads pads, ColumnSet columns) {
    this.pads = pads;
    this.columns = columns;
  }

  /** Every tick that {@code skipTicks} divides starts at a skip border. */
  public static StreamCipher create(
      Secret master, String streamId, List<ColumnSpec> columns, long skipTicks) {
    return create(Engine.current(), master, streamId, columns, skipTicks);
  }

  public static StreamCipher create(
      Engine engine, Secret master, String streamId, List<ColumnSpec> columns, long skipTicks) {
    return create(engine.backend(), master, streamId, new ColumnSet(columns, skipTicks));
  }

  static StreamCipher create(Backend backend, Secret master, String streamId, ColumnSet set) {
    byte[] roots = set.roots(master, streamId);
    Backend.Pads pads = backend.pads(roots, set.widths());
    Arrays.fill(roots, (byte) 0);
    return new StreamCipher(pads, set);
  }

  /** The number of elements in all columns together. */
  public int width() {
    return columns.width();
  }

  /**
   * Adds {@code K(head) - K(tail)} to the joined columns. The head's nonce must be new.
   *
   * @throws IllegalArgumentException unless the head comes after the tail
   */
  public void encrypt(Node tail, Node head, long[] values) {
    boolean forward =
        tail.sortKey() == head.sortKey()
            ? head.inner() && !head.nonce().equals(tail.nonce())
            : head.isAfter(tail);
    if (!forward) {
      throw new IllegalArgumentException("a record's head must come after its tail");
    }
    pads.apply(ColumnSet.opening(tail), columns.closing(head), false, columns.requireWidth(values));
  }

  /**
   * Adds {@code K(O_open) - K(Z_close)}, which decrypts the sum of the records between two borders.
   * A window with skip borders inside it needs one call per segment.
   *
   * @throws IllegalArgumentException for an inner node, or borders out of order
   */
  public void addToken(Node open, Node close, long[] accumulator) {
    ColumnSet.requireBorders(open, close);
    pads.apply(
        ColumnSet.opening(open), columns.closing(close), true, columns.requireWidth(accumulator));
  }

  /** Erases the keys. */
  @Override
  public void close() {
    pads.close();
  }
}
