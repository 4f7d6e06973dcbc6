package io.zeph.crypto.internal.proof;

import java.util.List;

/**
 * All that a function's constraints depend on. A period has 1 to {@code batches} batches of exactly
 * {@code batchTicks} ticks, and the rest is padding.
 */
public record Shape(
    String source, List<Input> inputs, int batchTicks, int batches, int maxProofBytes) {
  /**
   * A list of readings. The source uses it by this name, without declaring it. Bounds are of
   * encoded integers, and the sensor enforces them.
   */
  public record Input(String name, long min, long max) {}

  public Shape {
    inputs = List.copyOf(inputs);
  }
}
