package io.zeph.query.internal.sql;

import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The windows of a query's rows. One begins with each window of a tumbling series, and is so many
 * of those steps long.
 */
public record RowWindows(Windows step, int steps) {

  /** A row's cost grows with its steps, and each step is in that many rows. */
  static final int MAX_STEPS = 1000;

  public boolean isHopping() {
    return steps > 1;
  }

  /** The window that begins at a step's border. */
  public Window from(long start) {
    long end = start;
    for (int i = 0; i < steps; i++) {
      end = step.at(end).end();
    }
    return new Window(start, end);
  }

  /** The windows that hold an instant, the earliest first. */
  public List<Window> holding(long millis) {
    Window middle = step.at(millis);
    long[] borders = new long[2 * steps];
    borders[steps - 1] = middle.start();
    borders[steps] = middle.end();
    for (int i = 1; i < steps; i++) {
      borders[steps - 1 - i] = step.at(borders[steps - i] - 1).start();
      borders[steps + i] = step.at(borders[steps + i - 1]).end();
    }
    return IntStream.range(0, steps)
        .mapToObj(i -> new Window(borders[i], borders[i + steps]))
        .toList();
  }
}
