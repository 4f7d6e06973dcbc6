package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Kdf;
import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.engine.Backend;
import io.zeph.crypto.internal.engine.KeyPurpose;
import io.zeph.crypto.internal.engine.PadId;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a record or a token, in order. Immutable, so that all of a plan's streams share
 * it.
 */
public final class ColumnSet {
  private static final int MAX_WIDTH = 1 << 24;

  private final List<ColumnSpec> specs;
  private final long skipTicks;
  private final int[] widths;
  private final int width;

  /** Every tick that {@code skipTicks} divides starts at a skip border. */
  public ColumnSet(List<ColumnSpec> columns, long skipTicks) {
    if (skipTicks < 1) {
      throw new IllegalArgumentException("skip borders must be at least one tick apart");
    }
    if (columns.stream().map(ColumnSpec::definition).distinct().count() != columns.size()) {
      throw new IllegalArgumentException("two columns have one definition, and would share pads");
    }
    long total = columns.stream().mapToLong(ColumnSpec::width).sum();
    if (total > MAX_WIDTH) {
      throw new IllegalArgumentException(total + " elements are more than " + MAX_WIDTH);
    }
    this.specs = List.copyOf(columns);
    this.skipTicks = skipTicks;
    this.widths = columns.stream().mapToInt(ColumnSpec::width).toArray();
    this.width = (int) total;
  }

  /** The number of elements in all columns together. */
  public int width() {
    return width;
  }

  /** The array itself. */
  int[] widths() {
    return widths;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof ColumnSet that
            && skipTicks == that.skipTicks
            && specs.equals(that.specs));
  }

  @Override
  public int hashCode() {
    return specs.hashCode();
  }

  /** The roots of one stream's key trees, joined. */
  byte[] roots(Secret master, String streamId) {
    Secret extracted = Kdf.extract(master);
    ByteBuffer roots = ByteBuffer.allocate(specs.size() * Backend.AES_KEY_LENGTH);
    specs.forEach(column -> roots.put(root(extracted, streamId, column).expose()));
    return roots.array();
  }

  /** A column's root, from what {@link Kdf#extract} has made of the master secret. */
  static Secret root(Secret extracted, String streamId, ColumnSpec column) {
    return Kdf.expand(
        extracted,
        "zeph/v1/column-tree",
        Backend.AES_KEY_LENGTH,
        streamId.getBytes(StandardCharsets.UTF_8),
        column.definition().toArray());
  }

  static PadId opening(Node node) {
    return new PadId(node.tick(), node.inner() ? KeyPurpose.INNER : KeyPurpose.OPEN, node.nonce());
  }

  PadId closing(Node node) {
    return !node.inner() && node.tick() % skipTicks == 0
        ? new PadId(node.tick() - 1, KeyPurpose.CLOSE, node.nonce())
        : opening(node);
  }

  /** Keys for an inner node could open a single reading. */
  static void requireBorders(Node open, Node close) {
    if (open.inner() || close.inner()) {
      throw new IllegalArgumentException("a token starts and ends at borders, not inner nodes");
    }
    if (open.tick() >= close.tick()) {
      throw new IllegalArgumentException("a token must close after it opens");
    }
  }

  long[] requireWidth(long[] values) {
    if (values.length != width) {
      throw new IllegalArgumentException("expected " + width + " values, not " + values.length);
    }
    return values;
  }
}
