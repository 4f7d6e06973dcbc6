package io.zeph.cli.internal.server;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zeph.server.QueryActivity;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The metrics with a {@code query} label. A series is removed once its query lacks it. */
final class QueryMeters {
  private record Series(String name, Tags tags, boolean isCounter) {}

  private record Published(Meter meter, AtomicLong value) {}

  private final MeterRegistry meters;
  private final Map<Series, Published> published = new HashMap<>();

  QueryMeters(MeterRegistry meters) {
    this.meters = meters;
  }

  synchronized void publish(Map<String, QueryActivity> queries) {
    Map<Series, Long> values = new HashMap<>();
    queries.forEach((name, activity) -> collect(Tags.of("query", name), activity, values));
    published.forEach(
        (series, old) -> {
          if (!values.containsKey(series)) {
            meters.remove(old.meter());
          }
        });
    published.keySet().retainAll(values.keySet());
    values.forEach(
        (series, value) ->
            published
                .computeIfAbsent(series, unused -> register(series, value))
                .value()
                .set(value));
  }

  private static void collect(Tags query, QueryActivity activity, Map<Series, Long> values) {
    values.put(counter("windows_released", query), activity.released());
    values.put(counter("windows_revised", query), activity.revised());
    values.put(counter("windows_recovered", query), activity.recovered());
    // As for other counters, the empty reason always exists, so that an alert has a series.
    values.put(counter("windows_withheld", query.and("reason", "")), 0L);
    activity
        .withheld()
        .forEach(
            (reason, rows) ->
                values.put(counter("windows_withheld", query.and("reason", reason)), rows));
    QueryActivity.Windows windows = activity.windows();
    if (windows != null) {
      values.put(gauge("open_windows", query), windows.open());
      values.put(gauge("dormant_windows", query), windows.dormant());
      if (windows.lastReleased() != null) {
        values.put(gauge("last_released_seconds", query), windows.lastReleased().getEpochSecond());
      }
    }
  }

  private static Series counter(String name, Tags tags) {
    return new Series(name, tags, true);
  }

  private static Series gauge(String name, Tags tags) {
    return new Series(name, tags, false);
  }

  private Published register(Series series, long first) {
    String name = "zeph.query." + series.name();
    AtomicLong value = new AtomicLong(first);
    Meter meter =
        series.isCounter()
            ? FunctionCounter.builder(name, value, AtomicLong::get)
                .tags(series.tags())
                .register(meters)
            : Gauge.builder(name, value, AtomicLong::get).tags(series.tags()).register(meters);
    return new Published(meter, value);
  }
}
