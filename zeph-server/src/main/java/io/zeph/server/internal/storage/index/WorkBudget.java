package io.zeph.server.internal.storage.index;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.auth.MacField;
import io.zeph.shared.internal.history.RangeSum;
import io.zeph.shared.internal.message.CipherRecord;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what one step reads, so that no step holds up the live path for long. */
public final class WorkBudget {
  /** An entry costs one unit, and one more for each of these that it holds. */
  private static final int BYTES_PER_UNIT = 1024;

  private final int[] reads = new int[Levels.TOP + 1];
  private final long allowed;
  private final @Nullable WorkBudget first;
  private long used;

  public WorkBudget(long units) {
    this(units, null);
  }

  private WorkBudget(long allowed, @Nullable WorkBudget first) {
    this.allowed = allowed;
    this.first = first;
  }

  /** What it costs to read a record, with the payloads that no sum needs. */
  public static int of(CipherRecord record) {
    long bytes =
        (long) Long.BYTES * record.values().length() + (long) MacField.BYTES * record.macs().size();
    for (Bytes payload : record.payloads()) {
      bytes += payload.length();
    }
    return 1 + (int) (bytes / BYTES_PER_UNIT);
  }

  static int of(RangeSum sum) {
    int words =
        sum.low().length() + sum.high().length() + sum.macs().length() + 3 * sum.borders().size();
    return 1 + Long.BYTES * words / BYTES_PER_UNIT;
  }

  public boolean isSpent() {
    return used >= allowed;
  }

  /** The entries read so far at each level, from the leaves up. */
  public List<Integer> readsByLevel() {
    return Arrays.stream(reads).boxed().toList();
  }

  public void spend(long units) {
    used += units;
    if (first != null) {
      first.spend(units);
    }
  }

  long used() {
    return used;
  }

  void read(int level, int units) {
    reads[level]++;
    spend(units);
  }

  /**
   * A second budget of the same size, for reading around a fork. What it spends is charged here
   * too.
   */
  WorkBudget renewed() {
    return first == null ? new WorkBudget(allowed, this) : this;
  }
}
