package io.zeph.controller.internal.trustee.light;

import io.zeph.crypto.internal.Bytes;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;

/**
 * The streams and owners of a roster, as sorted keyed hashes of 8 bytes, to tell whether two plans
 * overlap. A collision can only cause a round to be refused.
 */
record RosterDigest(Bytes streams, Bytes owners) {
  /** What two rosters have in common. */
  record Overlap(boolean stream, boolean owner) {
    /** With a roster that is no longer known. */
    static final Overlap ASSUMED = new Overlap(true, true);
  }

  static Bytes pack(long[] hashes) {
    Arrays.sort(hashes);
    ByteBuffer packed = ByteBuffer.allocate(hashes.length * Long.BYTES);
    packed.asLongBuffer().put(hashes);
    return Bytes.wrap(packed.array());
  }

  Overlap overlap(RosterDigest other) {
    return new Overlap(meet(streams, other.streams), meet(owners, other.owners));
  }

  private static boolean meet(Bytes one, Bytes other) {
    LongBuffer left = one.asBuffer().asLongBuffer();
    LongBuffer right = other.asBuffer().asLongBuffer();
    while (left.hasRemaining() && right.hasRemaining()) {
      int order = Long.compare(left.get(left.position()), right.get(right.position()));
      if (order == 0) {
        return true;
      }
      (order < 0 ? left : right).get();
    }
    return false;
  }
}
