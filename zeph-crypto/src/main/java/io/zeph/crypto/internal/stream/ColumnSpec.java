package io.zeph.crypto.internal.stream;

import io.zeph.crypto.internal.Bytes;

/** A column as the cipher sees it: the bytes that root its key tree, and its element count. */
public record ColumnSpec(Bytes definition, int width) {
  public ColumnSpec {
    if (width < 1) {
      throw new IllegalArgumentException("a column needs at least one element, not " + width);
    }
  }
}
