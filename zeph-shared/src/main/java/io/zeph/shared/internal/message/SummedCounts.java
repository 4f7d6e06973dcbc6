package io.zeph.shared.internal.message;

import io.zeph.crypto.internal.Bytes;
import io.zeph.shared.internal.plan.Distortion;
import io.zeph.shared.internal.plan.Plan;
import io.zeph.shared.internal.wire.Words;
import io.zeph.shared.internal.wire.WrittenAs;

/**
 * A stream's count ciphertexts, added up as integers over a chain of records.
 *
 * @param low the sums mod 2^64, in the order of the {@link CountLayout}
 * @param high what the sums have above that
 * @param mac the sum of the records' count MACs
 */
@WrittenAs(StoredCounts.class)
public record SummedCounts(Words low, Words high, Bytes mac) {
  /** Whether a plan's tokens depend on counts, so that its requests carry all proved ones. */
  public static boolean areNeeded(Plan plan) {
    for (Distortion distortion : plan.distortions()) {
      if (distortion.shift() != 0) {
        return true;
      }
    }
    return plan.holderBits() > 0;
  }
}
