package io.zeph.crypto.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.Engine;
import io.zeph.crypto.internal.engine.KeyPurpose;
import io.zeph.crypto.internal.engine.PadId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * The additively homomorphic cipher of one stream. A column's pads depend on the master secret, the
 * stream id and its definition, and not on the other columns. Not thread-safe.
 */
public final class StreamCipher implements AutoCloseable {
  private static final int MAX_WIDTH = 1 << 24;

  private final Backend.Pads pads;
  private final int width;
  private final long skipTicks;

  private StreamCipher(Backend.Pads pads, int width, long skipTicks) {
    this.pads = pads;
    this.width = width;
    this.skipTicks = skipTicks;
  }

  /** Every tick that {@code skipTicks} divides starts at a skip border. */
  public static StreamCipher create(
      Secret master, String streamId, List<ColumnSpec> columns, long skipTicks) {
    return create(Engine.current(), master, streamId, columns, skipTicks);
  }

  public static StreamCipher create(
      Engine engine, Secret master, String streamId, List<ColumnSpec> columns, long skipTicks) {
    if (skipTicks < 1) {
      throw new IllegalArgumentException("skip borders must be at least one tick apart");
    }
    if (columns.stream().map(ColumnSpec::definition).distinct().count() != columns.size()) {
      throw new IllegalArgumentException("two columns have one definition, and would share pads");
    }
    long width = columns.stream().mapToLong(ColumnSpec::width).sum();
    if (width > MAX_WIDTH) {
      throw new IllegalArgumentException(width + " elements are more than " + MAX_WIDTH);
    }
    ByteBuffer roots = ByteBuffer.allocate(columns.size() * Backend.AES_KEY_LENGTH);
    for (ColumnSpec column : columns) {
      roots.put(root(master, streamId, column).expose());
    }
    int[] widths = columns.stream().mapToInt(ColumnSpec::width).toArray();
    Backend.Pads pads = engine.backend().pads(roots.array(), widths);
    Arrays.fill(roots.array(), (byte) 0);
    return new StreamCipher(pads, (int) width, skipTicks);
  }

  static Secret root(Secret master, String streamId, ColumnSpec column) {
    return Kdf.derive(
        master,
        "zeph/v1/column-tree",
        Backend.AES_KEY_LENGTH,
        streamId.getBytes(UTF_8),
        column.definition().toArray());
  }

  /** The number of elements in all columns together. */
  public int width() {
    return width;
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
    pads.apply(opening(tail), closing(head), false, requireWidth(values));
  }

  /**
   * Adds {@code K(O_open) - K(Z_close)}, which decrypts the sum of the records between two borders.
   * A window with skip borders inside it needs one call per segment.
   *
   * @throws IllegalArgumentException for an inner node, or borders out of order
   */
  public void addToken(Node open, Node close, long[] accumulator) {
    if (open.inner() || close.inner()) {
      throw new IllegalArgumentException("a token starts and ends at borders, not inner nodes");
    }
    if (open.tick() >= close.tick()) {
      throw new IllegalArgumentException("a token must close after it opens");
    }
    pads.apply(opening(open), closing(close), true, requireWidth(accumulator));
  }

  /** Erases the keys. */
  @Override
  public void close() {
    pads.close();
  }

  private static PadId opening(Node node) {
    return new PadId(node.tick(), node.inner() ? KeyPurpose.INNER : KeyPurpose.OPEN, node.nonce());
  }

  private PadId closing(Node node) {
    return !node.inner() && node.tick() % skipTicks == 0
        ? new PadId(node.tick() - 1, KeyPurpose.CLOSE, node.nonce())
        : opening(node);
  }

  private long[] requireWidth(long[] values) {
    if (values.length != width) {
      throw new IllegalArgumentException("expected " + width + " values, not " + values.length);
    }
    return values;
  }
}
