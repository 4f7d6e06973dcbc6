package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.Bytes;
import java.util.List;

/** A function's outputs, and the bytes that show them to be right. */
public record Proof(List<Long> outputs, Bytes bytes) {
  public Proof {
    outputs = List.copyOf(outputs);
  }
}
