package io.zeph.server.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.server.internal.runtime.QueryMetrics.Gauges;
import io.zeph.server.internal.runtime.QueryMetrics.Snapshot;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class QueryMetricsTest {
  private final AtomicLong nanos = new AtomicLong();
  private final QueryMetrics metrics = new QueryMetrics(nanos::get);

  @Test
  void snapshot_twoPartitions_addsWindowsAndTakesTheLatestRelease() {
    Gauges first = metrics.gaugesOf(0);
    Gauges second = metrics.gaugesOf(1);
    first.add("q", 3, 0);
    first.add("q", -2, 2);
    second.add("q", 4, 5);
    second.lastReleased("q", 9000);
    second.lastReleased("q", 1000);
    metrics.withheld("q", "token_missing");
    metrics.withheld("q", "token_missing");
    metrics.released("q", 8000);
    metrics.recovered("q");

    assertThat(snapshot())
        .isEqualTo(
            new Snapshot(
                1,
                new TreeMap<>(Map.of("token_missing", 2L)),
                0,
                1,
                true,
                5,
                7,
                Instant.ofEpochMilli(9000)));
  }

  @Test
  void gaugesOf_partitionStartsAnew_replacesItsGaugesAndKeepsTheCounters() {
    Gauges earlier = metrics.gaugesOf(0);
    earlier.add("q", 3, 3);
    metrics.released("q", 9000);

    Gauges later = metrics.gaugesOf(0);
    later.add("q", 1, 2);
    later.lastReleased("q", 8000);
    earlier.add("q", 1, 1);
    earlier.close();
    later.add("q", 1, 0);

    assertThat(snapshot())
        .isEqualTo(new Snapshot(1, new TreeMap<>(), 0, 0, true, 2, 2, Instant.ofEpochMilli(8000)));
  }

  @Test
  void snapshot_queryEndedOrMoved_losesItsGaugesAtOnceAndItsCountersLater() {
    Gauges first = metrics.gaugesOf(0);
    Gauges second = metrics.gaugesOf(1);
    first.add("q", 1, 1);
    first.add("idle", 0, 0);
    second.add("q", 2, 2);
    metrics.released("q", 9000);

    first.forget("q");
    assertThat(snapshot().dormant()).isEqualTo(2);

    second.close();
    nanos.set(QueryMetrics.LINGER.toNanos());
    assertThat(snapshot()).isEqualTo(new Snapshot(1, new TreeMap<>(), 0, 0, false, 0, 0, null));

    nanos.incrementAndGet();
    assertThat(metrics.snapshot()).containsOnlyKeys("idle");
  }

  private Snapshot snapshot() {
    return metrics.snapshot().get("q");
  }
}
