package io.zeph.crypto.internal.noise;

import java.util.ArrayList;
import java.util.List;

/**
 * One share for each element of a vector, drawn before the number of honest parties is known. A
 * share keeps each piece of a geometric draw with probability 1/h. Keeping it with 1/h0 now, and
 * with h0/h later, is exactly that, and leaves little for later. Not thread-safe.
 */
public final class EarlyShares {
  private record Piece(int element, long amount, Noise.Sampler sampler) {}

  private final List<Piece> pieces = new ArrayList<>();
  private final int leastHonest;
  private boolean used;

  /** Takes a sampler for each element, made for the fewest honest parties that are expected. */
  public EarlyShares(List<Noise.Sampler> samplers) {
    int least = 1;
    for (int i = 0; i < samplers.size(); i++) {
      int element = i;
      Noise.Sampler sampler = samplers.get(i);
      sampler.drawPieces(amount -> pieces.add(new Piece(element, amount, sampler)));
      least = Math.max(least, sampler.honest());
    }
    leastHonest = least;
  }

  /** How many pieces it holds. */
  public int size() {
    return pieces.size();
  }

  /**
   * Adds the shares. Returns false, and adds nothing, if they were added before or are too small
   * for so few honest parties.
   */
  public boolean addTo(long[] values, int honest) {
    if (used || honest < leastHonest) {
      return false;
    }
    used = true;
    for (Piece piece : pieces) {
      if (piece.sampler().keepsAmong(honest)) {
        values[piece.element()] += piece.amount();
      }
    }
    return true;
  }
}
