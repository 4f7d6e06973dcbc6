package io.zeph.crypto.internal.proof;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import java.util.Arrays;

/** A sensor's Pedersen commitment to one attribute's readings in one batch. */
public final class Commitments {
  public static final int LENGTH = 48;

  /** These bytes are reduced to a scalar. */
  public static final int BLINDING_LENGTH = 64;

  private Commitments() {}

  /** In constant time. A missing reading is 0. */
  public static Bytes commit(long[] readings, Secret blinding) {
    ProofCalls.requireLoaded();
    byte[] exposed = blinding.expose();
    try {
      return Bytes.wrap(ProofCalls.commit(readings, exposed));
    } finally {
      Arrays.fill(exposed, (byte) 0);
    }
  }

  /** Canonical, on the curve and in the subgroup. */
  public static boolean isValid(Bytes commitment) {
    ProofCalls.requireLoaded();
    return ProofCalls.isCommitment(commitment.toArray());
  }
}
