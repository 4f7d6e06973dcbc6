package io.zeph.shared.internal.roster;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds the seats that have the same value, such as an owner, without a map of all values. */
public final class Repeats {
  /** About one seat in so many looks like a repeat without being one. */
  private static final int BITS_PER_SEAT = 32;

  private static final int GOLDEN_RATIO = 0x9e3779b9;

  /** Sees a seat whose value an earlier seat has, and the first seat with that value. */
  public interface Visitor {
    void visit(int seat, int first);
  }

  private Repeats() {}

  /**
   * Visits the repeats in the order of their seats.
   *
   * @param hashes of the values, by seat. Any number will do for a vacant seat.
   * @param valueOf gives null for a vacant seat. It is asked only about seats with like hashes.
   */
  public static void find(int[] hashes, IntFunction<@Nullable Object> valueOf, Visitor visitor) {
    int shift = Integer.numberOfLeadingZeros(Math.multiplyExact(BITS_PER_SEAT, hashes.length + 1));
    BitSet seen = new BitSet(1 << (Integer.SIZE - shift));
    BitSet seenAgain = new BitSet();
    for (int hash : hashes) {
      int bit = (hash * GOLDEN_RATIO) >>> shift;
      (seen.get(bit) ? seenAgain : seen).set(bit);
    }
    Map<Object, Integer> firstSeats = new HashMap<>();
    for (int seat = 0; seat < hashes.length; seat++) {
      Object value =
          seenAgain.get((hashes[seat] * GOLDEN_RATIO) >>> shift) ? valueOf.apply(seat) : null;
      Integer first = value == null ? null : firstSeats.putIfAbsent(value, seat);
      if (first != null) {
        visitor.visit(seat, first);
      }
    }
  }

  /** The hashes that {@link #find} takes. */
  public static int[] hashesOf(int seats, IntFunction<@Nullable Object> valueOf) {
    int[] hashes = new int[seats];
    for (int seat = 0; seat < seats; seat++) {
      hashes[seat] = Objects.hashCode(valueOf.apply(seat));
    }
    return hashes;
  }
}
