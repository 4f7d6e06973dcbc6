package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.sort.ExternalSort;
import io.zeph.cli.internal.input.sort.SpillFile;
import io.zeph.cli.internal.input.table.LineCounts;
import io.zeph.shared.InvalidInputException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Finds the rows that repeat an earlier one, by sorting their digests on disk. */
final class DuplicateFinder {
  private static final int OWNER = 0;
  private static final int TIME = 1;
  private static final int DIGEST = 2;
  private static final int LINE = 3;

  /** The order in which the rows will be met again. */
  enum Order {
    BY_LINE,
    BY_TIME_AND_LINE
  }

  /** Knows the repeats. It must be asked about every row that was added, in order. */
  static final class Repeats implements AutoCloseable {
    private final SpillFile.Cursor lines;
    private long next;

    Repeats(SpillFile file) {
      lines = file.open(0);
      advance();
    }

    boolean includes(long line) {
      boolean repeat = line == next;
      if (repeat) {
        advance();
      }
      return repeat;
    }

    @Override
    public void close() {
      lines.close();
    }

    private void advance() {
      next = lines.hasNext() ? lines.next()[1] : -1;
    }
  }

  private final Order order;
  private final ExternalSort rows;
  private final ExternalSort repeats;
  private final LineCounts.Count exact = new LineCounts.Count();
  private final LineCounts.Count sameTime = new LineCounts.Count();
  private long originalOfFirst;
  private long @Nullable [] original;

  DuplicateFinder(Path scratch, Order order) {
    this.order = order;
    rows = new ExternalSort(scratch, LINE + 1);
    repeats = new ExternalSort(scratch, 2);
  }

  /** Rows are compared only if they have the same {@code owner}, which can be any number. */
  void add(long owner, long timeMillis, long digest, long line) {
    rows.add(new long[] {owner, timeMillis, digest, line});
  }

  /**
   * Returns the rows to drop, for {@link Repeats}. Unless the user has chosen, a repeat stops the
   * run.
   *
   * @param advice a clause on what may tell rows of one id and time apart
   */
  SpillFile finish(
      String file, InputOptions.@Nullable Duplicates choice, String advice, InputReport report) {
    rows.finish(row -> compare(row, choice == InputOptions.Duplicates.DROP)).delete();
    if (exact.lines() > 0 && choice == null) {
      throw new InvalidInputException(
          file, exact.first(), refusal(originalOfFirst, exact.lines() - 1));
    }
    if (choice != InputOptions.Duplicates.KEEP) {
      report.warn(
          file, sameTime, "counted, though an earlier row has the same owner and time", advice);
    }
    return repeats.finish(row -> true);
  }

  static String refusal(long originalLine, long moreRepeats) {
    return "this row repeats line "
        + originalLine
        + (moreRepeats == 0
            ? ""
            : ", and there are " + InputReport.counted(moreRepeats + 1, "duplicate") + " in all")
        + "; pass --duplicates drop to count such rows once, or --duplicates keep";
  }

  /** Looks at the rows in sorted order, and keeps none. */
  private boolean compare(long[] row, boolean drop) {
    boolean sameInstant =
        original != null && original[OWNER] == row[OWNER] && original[TIME] == row[TIME];
    if (original != null && sameInstant && original[DIGEST] == row[DIGEST]) {
      exact.add(row[LINE]);
      if (exact.first() == row[LINE]) {
        originalOfFirst = original[LINE];
      }
      if (drop) {
        repeats.add(new long[] {order == Order.BY_LINE ? 0 : row[TIME], row[LINE]});
      }
      return false;
    }
    if (original != null && sameInstant) {
      sameTime.add(Math.max(row[LINE], original[LINE]));
    }
    original = row;
    return false;
  }
}
