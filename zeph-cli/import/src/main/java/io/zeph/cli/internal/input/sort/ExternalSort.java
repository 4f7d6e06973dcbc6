package io.zeph.cli.internal.input.sort;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Sorts rows of longs, first column first, in memory that does not grow with their number. */
public final class ExternalSort {
  private static final int RUN_BYTES = 8 << 20;
  private static final int ROW_OVERHEAD_BYTES = 24;
  private static final int FAN_IN = 64;

  private static final class Head {
    final long[] row;
    final Iterator<long[]> rest;

    Head(Iterator<long[]> run) {
      row = run.next();
      rest = run;
    }
  }

  private final Path folder;
  private final int width;
  private final int runRows;
  private final List<long[]> buffer = new ArrayList<>();
  private final Deque<SpillFile> runs = new ArrayDeque<>();

  public ExternalSort(Path folder, int width) {
    this(folder, width, RUN_BYTES / (ROW_OVERHEAD_BYTES + width * Long.BYTES));
  }

  ExternalSort(Path folder, int width, int runRows) {
    this.folder = folder;
    this.width = width;
    this.runRows = runRows;
  }

  public void add(long[] row) {
    buffer.add(row);
    if (buffer.size() >= runRows) {
      spill();
    }
  }

  /** Leaves one file, with the rows that {@code keep} accepted when shown them in order. */
  public SpillFile finish(Predicate<long[]> keep) {
    spill();
    while (runs.size() > FAN_IN) {
      runs.add(mergeOldest(row -> true));
    }
    return mergeOldest(keep);
  }

  private void spill() {
    buffer.sort(Arrays::compare);
    runs.add(SpillFile.write(folder, width, buffer.iterator()));
    buffer.clear();
  }

  private SpillFile mergeOldest(Predicate<long[]> keep) {
    List<SpillFile> merged = new ArrayList<>();
    List<SpillFile.Cursor> cursors = new ArrayList<>();
    PriorityQueue<Head> heads = new PriorityQueue<>((a, b) -> Arrays.compare(a.row, b.row));
    try {
      while (!runs.isEmpty() && merged.size() < FAN_IN) {
        SpillFile run = runs.remove();
        merged.add(run);
        SpillFile.Cursor cursor = run.open(0);
        cursors.add(cursor);
        offer(heads, cursor);
      }
      long rows = merged.stream().mapToLong(SpillFile::rows).sum();
      return SpillFile.write(
          folder, width, Stream.generate(() -> take(heads)).limit(rows).filter(keep).iterator());
    } finally {
      cursors.forEach(SpillFile.Cursor::close);
      merged.forEach(SpillFile::delete);
    }
  }

  private static long[] take(PriorityQueue<Head> heads) {
    Head least = heads.remove();
    offer(heads, least.rest);
    return least.row;
  }

  private static void offer(PriorityQueue<Head> heads, Iterator<long[]> run) {
    if (run.hasNext()) {
      heads.add(new Head(run));
    }
  }
}
