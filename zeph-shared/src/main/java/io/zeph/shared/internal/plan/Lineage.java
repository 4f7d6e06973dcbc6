package io.zeph.shared.internal.plan;

import io.zeph.crypto.internal.Bytes;

/**
 * How a plan's roster follows from an earlier one of its group.
 *
 * @param parent the id of that plan, or empty if the roster is only ever sent whole
 * @param seats how many the roster has, vacant ones too
 * @param changes how many seats have another entry than in the parent's roster, or have become
 *     vacant
 */
public record Lineage(Bytes parent, int seats, int changes) {
  public static Lineage first(int seats) {
    return new Lineage(Bytes.EMPTY, seats, 0);
  }
}
