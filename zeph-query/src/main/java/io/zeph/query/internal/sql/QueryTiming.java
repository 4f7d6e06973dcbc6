package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.WindowContext;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.text.Durations;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A query's windows, and the stretch of time in which it runs. */
record QueryTiming(
    Windows windows, long graceMillis, @Nullable Long startMillis, @Nullable Long endMillis) {
  static final long DEFAULT_GRACE_MILLIS = Duration.ofSeconds(30).toMillis();

  /** Where a zone's offsets are sampled without a START_TIME: binding never reads the clock. */
  private static final long SAMPLE_YEAR = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  /** Without a WINDOW clause, every tick is a window. */
  static QueryTiming of(@Nullable WindowContext window, QueryProperties properties, Schema schema) {
    long tick = schema.tickMillis();
    String ofTick = "the schema's tick of " + Durations.format(tick);
    long size = window == null ? tick : SqlLiterals.millis(window.size, 1);
    if (window != null && size % tick != 0) {
      throw Errors.at(window.size, "a window's size must be a multiple of " + ofTick);
    }
    Windows windows = new Windows(size, properties.zone());
    Long start = properties.startMillis();
    Long end = properties.endMillis();
    if (!windows.fitsTicks(tick, start == null ? SAMPLE_YEAR : start)) {
      throw properties.error(
          QueryProperties.Key.TIME_ZONE,
          "this zone's offset from UTC is not a multiple of "
              + ofTick
              + "; ticks follow UTC, so leave TIME_ZONE out or give the schema a shorter tick"
              + (tick < Duration.ofDays(1).toMillis()
                  ? ""
                  : ". Without TIME_ZONE, a file's plain date counts on that very day"));
    }
    if (start != null && end != null && windows.firstFrom(start).end() > end) {
      throw properties.error(
          QueryProperties.Key.END_TIME, "no whole window lies between START_TIME and END_TIME");
    }
    long grace =
        window == null || window.grace() == null
            ? DEFAULT_GRACE_MILLIS
            : SqlLiterals.millis(window.grace().duration(), 0);
    return new QueryTiming(windows, grace, start, end);
  }
}
