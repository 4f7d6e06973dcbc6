package io.zeph.server.internal.index;

import io.zeph.shared.internal.history.Stretch;
import java.util.Arrays;
import java.util.List;

/** Counts what one step reads, so that no step holds up the live path for long. */
public final class Effort {
  /** A wide entry counts as several. */
  private static final int WORDS_PER_UNIT = 128;

  private final int[] reads = new int[Levels.TOP + 1];
  private long left;

  public Effort(long units) {
    left = units;
  }

  public boolean isSpent() {
    return left <= 0;
  }

  /** The entries read so far at each level, from the leaves up. */
  public List<Integer> readsByLevel() {
    return Arrays.stream(reads).boxed().toList();
  }

  public void spend(int units) {
    left -= units;
  }

  void read(int level, Stretch entry) {
    reads[level]++;
    spend(1 + entry.low().length() / WORDS_PER_UNIT);
  }
}
