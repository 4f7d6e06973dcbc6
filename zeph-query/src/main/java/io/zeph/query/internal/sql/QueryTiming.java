package io.zeph.query.internal.sql;

import io.zeph.query.internal.sql.grammar.ZephSqlParser.GraceContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.OffsetContext;
import io.zeph.query.internal.sql.grammar.ZephSqlParser.WindowContext;
import io.zeph.shared.internal.plan.Windows;
import io.zeph.shared.internal.schema.Schema;
import io.zeph.shared.internal.schema.TimeLength;
import io.zeph.shared.internal.text.Durations;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A query's windows, and the stretch of time in which it runs. */
record QueryTiming(
    Windows windows, long graceMillis, @Nullable Long startMillis, @Nullable Long endMillis) {
  static final long DEFAULT_GRACE_MILLIS = Duration.ofSeconds(30).toMillis();

  /** Where a zone's offsets are sampled without a START_TIME: binding never reads the clock. */
  static final long SAMPLE_YEAR = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  /** Without a WINDOW clause, every tick is a window. */
  static QueryTiming of(@Nullable WindowContext window, QueryProperties properties, Schema schema) {
    long tick = schema.tickMillis();
    String ofTick = "the schema's tick of " + Durations.format(tick);
    TimeLength size =
        window == null ? TimeLength.ofMillis(tick) : WindowClause.length(Hops.step(window));
    if (window != null && size.stepMillis() % tick != 0) {
      throw Errors.at(
          Hops.step(window),
          "a window's size must be a multiple of "
              + ofTick
              + (size.isMonths()
                  ? ", and months are made of single days; write the size in DAYS"
                  : ""));
    }
    OffsetContext moved = window == null ? null : WindowClause.single(window.offset());
    TimeLength offset =
        moved == null ? TimeLength.ZERO : WindowClause.offset(moved.duration(), size);
    Windows windows = new Windows(size, properties.zone(), offset);
    Long start = properties.startMillis();
    Long end = properties.endMillis();
    if (!windows.fitsTicks(tick, start == null ? SAMPLE_YEAR : start)) {
      if (window != null && !new Windows(size, Windows.UTC, offset).fitsTicks(tick, 0)) {
        throw moved == null
            ? Errors.at(
                Hops.step(window), "Mondays do not fall on " + ofTick + "; write the size in DAYS")
            : Errors.at(
                moved.duration(),
                "this OFFSET puts the borders inside ticks; make it a multiple of " + ofTick);
      }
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
    GraceContext stated = window == null ? null : WindowClause.single(window.grace());
    long grace = stated == null ? DEFAULT_GRACE_MILLIS : SqlLiterals.millis(stated.duration(), 0);
    return new QueryTiming(windows, grace, start, end);
  }
}
