package io.zeph.cli.internal.input;

import io.zeph.cli.internal.input.table.InvalidRowException;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Suggestions;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Finds, among rows in time order, those that a producer would refuse as too many for a tick. */
final class TickCap implements Predicate<long[]> {
  private final String file;
  private final Schema schema;
  private final List<Owner> owners;
  private final String advice;
  private final InputReport report;
  private final long[] ticks;
  private final long[] firstLines;
  private final long[] counts;

  TickCap(String file, Schema schema, List<Owner> owners, String advice, InputReport report) {
    this.file = file;
    this.schema = schema;
    this.owners = owners;
    this.advice = advice;
    this.report = report;
    this.ticks = new long[owners.size()];
    this.firstLines = new long[owners.size()];
    this.counts = new long[owners.size()];
    Arrays.fill(ticks, -1);
  }

  @Override
  public boolean test(long[] row) {
    int owner = (int) row[PackedRow.OWNER];
    long tick = row[PackedRow.TIME] / schema.tickMillis();
    if (tick != ticks[owner]) {
      ticks[owner] = tick;
      firstLines[owner] = row[PackedRow.LINE];
      counts[owner] = 0;
    }
    if (++counts[owner] <= schema.maxEventsPerTick()) {
      return true;
    }
    report.addInvalid(
        file,
        row[PackedRow.LINE],
        InvalidRowException.withAdvice(
            Suggestions.quote(owners.get(owner).id())
                + " has more readings in the tick of line "
                + firstLines[owner]
                + " than the schema's maxEventsPerTick of "
                + schema.maxEventsPerTick()
                + (advice.isEmpty() ? "; raise it, or shorten the tick" : advice)));
    return false;
  }
}
