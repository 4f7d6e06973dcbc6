package io.zeph.cli.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.zeph.server.QueryActivity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class QueryMetersTest {
  private static final QueryActivity RUNNING =
      activity(9, new QueryActivity.Windows(1, 4, Instant.ofEpochSecond(7200)));

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final QueryMeters meters = new QueryMeters(registry);

  @Test
  void publish_runningQuery_showsItsLatestFiguresUnderDocumentedNames() throws IOException {
    meters.publish(Map.of("Hourly", activity(1, new QueryActivity.Windows(2, 0, null))));
    assertThat(series()).noneMatch(line -> line.contains("last_released"));

    meters.publish(Map.of("Hourly", RUNNING));

    String manual = Files.readString(Path.of("../../docs/operations.md"));
    assertThat(series())
        .containsExactlyInAnyOrder(
            "zeph_query_windows_released_total{query=\"Hourly\"} 9.0",
            "zeph_query_windows_withheld_total{query=\"Hourly\",reason=\"\"} 0.0",
            "zeph_query_windows_withheld_total{query=\"Hourly\",reason=\"token_missing\"} 5.0",
            "zeph_query_windows_revised_total{query=\"Hourly\"} 3.0",
            "zeph_query_windows_recovered_total{query=\"Hourly\"} 2.0",
            "zeph_query_open_windows{query=\"Hourly\"} 1.0",
            "zeph_query_dormant_windows{query=\"Hourly\"} 4.0",
            "zeph_query_last_released_seconds{query=\"Hourly\"} 7200.0")
        .map(line -> "`" + line.substring(0, line.indexOf('{')) + "`")
        .allMatch(manual::contains);
  }

  @Test
  void publish_queryEnds_dropsItsGaugesAndLaterItsCounters() {
    meters.publish(Map.of("Hourly", RUNNING));

    meters.publish(Map.of("Hourly", activity(9, null)));
    assertThat(series()).hasSize(5).allMatch(line -> line.contains("_total{"));

    meters.publish(Map.of());
    assertThat(registry.getMeters()).isEmpty();
    assertThat(series()).isEmpty();

    meters.publish(Map.of("Hourly", RUNNING));
    assertThat(series()).hasSize(8);
  }

  @Test
  void publish_nameWithTheFormatsOwnSigns_staysOneLabel() {
    meters.publish(Map.of("é\"} 1\nup{a=\"\\", RUNNING));

    assertThat(series())
        .hasSize(8)
        .contains("zeph_query_open_windows{query=\"é\\\"} 1\\nup{a=\\\"\\\\\"} 1.0");
  }

  private static QueryActivity activity(long released, QueryActivity.Windows windows) {
    return new QueryActivity(released, new TreeMap<>(Map.of("token_missing", 5L)), 3, 2, windows);
  }

  private List<String> series() {
    return registry.scrape().lines().filter(line -> !line.startsWith("#")).toList();
  }
}
